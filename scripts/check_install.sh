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
    (env/bin/harken serve home.toml 2>&1 || true) | grep -F "harken[serve]"
    pip uninstall --yes harken
    rm -r harken-demo
done

# The service needs its own extra and no other, and its pages are in the wheel.
pip install --constraint "$checkout/constraints.txt" "$(echo dist/harken-*.whl)[serve]"
env/bin/harken serve --init home.toml >/dev/null
env/bin/harken demo --live >demo.log &
demo=$!
trap 'kill "$demo"; wait "$demo"; rm -rf "$scratch"' EXIT
timeout 120 bash -c 'until grep -q ^Open demo.log; do sleep 1; done'
address="$(grep -o 'http://[0-9.:]*' demo.log)"
for path in sign-in static/harken.js; do
    env/bin/python -c "import httpx; httpx.get('$address/$path').raise_for_status()"
done
