#!/usr/bin/env bash
# Programs a second through the whole oracle, beside LLVM compiling random functions without running
# them; how that scales to two jobs, which takes two idle cores; and whether memory stays flat.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

runs=${RUNS:-4000}
peer_runs=25

campaign() { echo "rm -rf out && assay fuzz --seed 1 --runs $1 --jobs $2 --out out --json 2>log >$3"; }
# llc fails on some of these programs, which costs it no more time than compiling them would.
peer="for seed in \$(seq $peer_runs); do
    llvm-stress-22 -size 100 -seed \$seed | opt-22 -O2 | llc-22 -O2 -o /dev/null; done 2>log; true"

times=$(seconds "$(campaign "$runs" 1 one.json)" "$peer" "$(campaign "$runs" 2 two.json)")
read -r ours theirs both <<<"$times"

# The largest resident size of any process, in MB.
peak() { command time -f %M -o peak sh -c "$(campaign "$1" 1 peak.json)" && echo $(($(<peak) / 1024)); }
short=$(peak $((2 * runs)))
long=$(peak $((10 * runs)))

jq -rs '[.[0] | .programs, .compared, .instructions, .seconds] + [.[1].seconds] | @tsv' one.json two.json |
    awk -v ours="$ours" -v theirs="$theirs" -v both="$both" -v peer_runs=$peer_runs \
        -v short="$short" -v long="$long" '{
    print "| Measure | |\n|---|--:|"
    printf "| `assay fuzz`, programs a CPU second | %.0f |\n", $1 / ours
    printf "| `llvm-stress -size 100`, `opt -O2` and `llc -O2`, the same | %.1f |\n", peer_runs / theirs
    printf "| times as fast | **%.1f** |\n", $1 / ours / (peer_runs / theirs)
    printf "| instructions in a program | %.0f |\n", $3 / $1
    printf "| programs that end in a comparison | %.1f%% |\n", 100 * $2 / $1
    printf "| two jobs against one, programs a second on the wall clock | %.2f |\n", $4 / $5
    printf "| two jobs against one, CPU time for the same programs | %.2f |\n", both / ours
    printf "| peak memory after %d and %d programs, MB | %d and %d |\n", 2 * $1, 10 * $1, short, long
}'
