#!/usr/bin/env bash
# A campaign that saw a new failure does not exit with 0, whatever became of its files; nor does one
# that compared little.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

fuzz() { assay fuzz --seed 1 "$@" >log 2>&1; }
count() { find "$1/findings" -name reduced.ll | wc -l; }
says() { grep -qF -- "$1" log || fail "'$1' is not in: $(<log)"; }
edit="'s/= sext /= zext /'"

# Each command has its own finding, which a report keeps apart.
exits 1 fuzz --runs 12 --optimizer "sed $edit" --out two
exits 1 fuzz --runs 12 --optimizer "$(command -v sed) $edit" --out two
(($(count two) == 2)) || fail "$(ls two/findings)"
exits 1 fuzz --runs 12 --optimizer "sed -e $edit" --out third
assay report two third two --out merged >/dev/null
(($(count merged) == 3)) || fail "$(ls merged/findings)"

# A damaged or deleted finding hides nothing.
echo '{"vers' | tee third/findings/*/finding.json >/dev/null
exits 1 fuzz --runs 20 --optimizer "sed -e $edit" --out third
says damaged
(($(count third) == 2)) || fail "the failure is not saved again"
rm -r third/findings/*
exits 1 fuzz --runs 30 --optimizer "sed -e $edit" --out third
(($(count third) == 1)) || fail "the failure is not saved again"

# Two bugs of one tool stay two.
exits 1 fuzz --runs 60 --optimizer "sed 's/icmp eq /icmp ne /; s/fcmp olt /fcmp ogt /'" --out both
grep -q 'icmp eq' both/findings/*/reduced.ll
grep -q 'fcmp olt' both/findings/*/reduced.ll

# on_xor COMMAND: a tool that runs the command, in place of printing, for a module with an xor.
on_xor() { echo "m=\$(cat); case \$m in *' xor '*) $1 ;; *) echo \"\$m\" ;; esac"; }
is_finding() {
    rm -rf tool
    exits 1 fuzz --runs 8 --stop-at-finding --optimizer "$(on_xor "$1")" --out tool
    grep -qF -- "$2" tool/findings/*/issue.md || fail "no finding says '$2': $(<log)"
    grep -q ' xor ' tool/findings/*/original.ll
}
is_finding "echo '==1==ERROR: AddressSanitizer: heap-use-after-free' >&2; exit 1" heap-use-after-free
is_finding "echo 'LLVM ERROR: no such luck' >&2; exit 1" 'no such luck'
is_finding "echo \"thread 'main' panicked at src/a.rs:1:2:\" >&2; exit 101" 'src/a.rs'
is_finding "sh -c 'kill -SEGV \$\$' | cat" 'writes nothing'
is_finding "echo \"\$m\" | sed 's/ xor / xor ptr null, null ; /'" 'invalid IR'
is_finding "echo 'define i8 @f(i16 %x) { ret i8 %x }'" 'invalid IR'
printf 'define i8 @f(i8 %%x) {\n  %%y = xor i8 %%x, 1\n  ret i8 %%y\n}\n' >xor.ll
exits 1 assay diff xor.ll --optimizer "$(on_xor "echo ';'")" >log
says 'does not define the exported function @f'

# A refusal is waste, and much waste is no verdict.
refuses="m=\$(cat); if ((\${#m} > 400)); then echo 'unsupported feature' >&2; exit 1; fi; echo \"\$m\""
exits 3 fuzz --runs 8 --optimizer "bash -c $(printf %q "$refuses")" --out wasted
(($(count wasted) == 0))

# A session is judged on its own programs.
echo cat >changing
exits 0 fuzz --runs 20 --optimizer 'bash changing' --out resumed
exits 3 fuzz --runs 20 --optimizer 'bash changing' --out resumed
says 'raise --runs'
echo "$refuses" >changing
exits 3 fuzz --runs 28 --optimizer 'bash changing' --out resumed

# A batch that fails is on disk before it is split, so no end of the campaign can lose it. This tool
# stops the campaign once it has seen that.
cat >splitter <<'SH'
m=$(cat)
if compgen -G 'split/findings/unreduced-*' >/dev/null; then
    kill -TERM "$(<supervisor)"
    exec sleep 100
fi
[[ $m != *.2\(*.3\(* ]] || exit 7
echo "$m"
SH
exits 1 sh -c 'echo $$ >supervisor; exec assay fuzz --seed 1 --runs 4 --optimizer "bash splitter" --out split' &>log
compgen -G 'split/findings/unreduced-*' >/dev/null
# It is a finding even if no part of it fails alone.
sed -i '2,5d' splitter
exits 1 fuzz --runs 4 --optimizer 'bash splitter' --out whole-batch

# A worker that dies on a batch loses no run, and the program that kills it is the one to be saved.
cat >killer <<'SH'
m=$(cat)
[[ $m != *.6\(* ]] || kill -SEGV "$1"
echo "$m"
SH
# shellcheck disable=SC2016
exits 1 fuzz --runs 8 --optimizer 'bash killer $PPID' --out killed --json
[[ $(jq .run killed/findings/fatal-*/finding.json) == 6 ]] || fail "the wrong program is blamed"
[[ $(tail -n 1 log | jq .programs) == 8 ]] || fail "runs were lost"
