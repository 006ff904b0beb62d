# shellcheck shell=bash
# Sourced by the scripts that submit job arrays. sbatch takes its other settings, such as the
# partition and the time limit, from its own SBATCH_* variables.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

fail() {
    echo "$0: $*" >&2
    exit 2
}

# prepare SHARDS OUT: sets $shards, $out and $ASSAY. The nodes must see both paths.
prepare() {
    [[ $1 =~ ^[1-9][0-9]*$ ]] || fail "SHARDS must be a number above zero, not '$1'"
    command -v sbatch >/dev/null || fail "sbatch is not on PATH; install the package slurm-client"
    ASSAY=$(command -v "${ASSAY:-$here/../../build/assay}" || command -v assay) ||
        fail "assay is neither built nor on PATH; run ci/build, or set ASSAY"
    ASSAY=$(realpath "$ASSAY")
    export ASSAY
    shards=$1
    mkdir -p "$2/logs"
    out=$(cd "$2" && pwd)
}

# submit NAME TASK ARG...: runs the script TASK once for each shard, and waits for them all. What
# they saved says how they did, so a task that fails or is lost does not end the caller.
submit() {
    local name=$1 job
    shift
    job=$(sbatch --parsable --wait --requeue --job-name "$name" --array "0-$((shards - 1))" \
        --cpus-per-task "${CPUS:-1}" --open-mode append --output "${out//%/%%}/logs/%a.log" "$@") ||
        [[ -n $job ]] || fail "sbatch refused the job"
}
