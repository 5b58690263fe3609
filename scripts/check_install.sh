#!/usr/bin/env bash
# Install a wheel, and then the last commit by its git URL, into a clean environment outside the
# checkout, and run the demo from each.
set -euo pipefail
checkout="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"${PYTHON:-python3}" -m venv env
pip() { env/bin/python -m pip --quiet "$@"; }

pip wheel --no-deps --wheel-dir dist "$checkout"
for source in dist/harken-*.whl "git+file://$checkout"; do
    pip install --constraint "$checkout/constraints.txt" "$source"
    env/bin/harken demo | grep "1 fall detected"
    test -s harken-demo/simulated.html
    # Without its extra, a published method or a camera says how to get it.
    (env/bin/harken train . -o model --method gru-ecnn 2>&1 || true) | grep -F "harken[deep]"
    (env/bin/harken predict camera . 2>&1 || true) | grep -F "harken[vision]"
    pip uninstall --yes harken
    rm -r harken-demo
done
