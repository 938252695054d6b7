#!/usr/bin/env bash
# Runs kubetaint with the action's inputs, and writes the annotations, the job summary and the outputs.
set -euo pipefail

reports=$(mktemp -d "$RUNNER_TEMP/kubetaint.XXXXXX")
sarif=${INPUT_SARIF_FILE:-$reports/kubetaint.sarif}
sarif=${sarif%%$'\n'*}
mkdir -p -- "$(dirname -- "$sarif")"
arguments=(lint --format github --output "sarif=$sarif" --output "markdown=$reports/summary.md" --output "json=$reports/report.json")

# add PREFIX LIST: one argument for each path. A line that names a file is taken whole, spaces and all.
add() {
  local line word words
  while IFS=$' \t\r' read -r line; do
    words=("$line")
    [[ -e $line ]] || read -r -a words <<<"$line"
    for word in ${words[@]+"${words[@]}"}; do arguments+=("$1$word"); done
  done <<<"$2"
}
add --cluster= "${INPUT_CLUSTER:-}"
add --values= "${INPUT_VALUES:-}"
[[ -z ${INPUT_CONFIG:-} ]] || arguments+=("--config=$INPUT_CONFIG")
[[ -z ${INPUT_BASELINE:-} ]] || arguments+=("--baseline=$INPUT_BASELINE")
[[ -z ${INPUT_FAIL_ON:-} ]] || arguments+=("--fail-on=$INPUT_FAIL_ON")
arguments+=(--)
add "" "${INPUT_PATHS:-}"

status=0
"$INPUT_BINARY" "${arguments[@]}" 2>"$reports/stderr" </dev/null || status=$?
if ((status > 1)); then
  message=$(tr '\r\n' '  ' <"$reports/stderr")
  echo "::error title=kubetaint::${message//%/%25}"
  exit "$status"
fi

count() { sed -n "s/^    \"$1\": \([0-9]*\),\{0,1\}$/\1/p" "$reports/report.json"; }
cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"
{
  echo "errors=$(count errors)"
  echo "warnings=$(count warnings)"
  echo "notes=$(count notes)"
  echo "not-checked=$(count notChecked)"
  echo "sarif-file=$sarif"
} >>"$GITHUB_OUTPUT"
exit "$status"
