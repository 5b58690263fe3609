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

# Each extra works without the others, and the wheel holds the pages.
only() {
    rm -rf env
    "${PYTHON:-python3}" -m venv env
    pip install --constraint "$checkout/constraints.txt" "$(echo dist/harken-*.whl)[$1]"
}
mkdir mydata
pip install dist/harken-*.whl
env/bin/harken demo >/dev/null
for person in a b c; do cp harken-demo/simulated.csv "mydata/$person.csv"; done
(echo recording,subject,start,end,label
    printf '%s,0,20,walking\n' a,a b,b c,c
    printf '%s,31,56,sitting\n' a,a b,b c,c) >mydata/labels.csv

only deep
env/bin/harken train mydata -o model --method boa-evchar --set lstm__epochs=1 --set dbn__epochs=1
env/bin/harken predict model mydata/a.csv | grep walking

only vision
env/bin/python -c "
import harken, numpy
harken.predict('camera', numpy.random.default_rng(0).integers(256, size=(20, 64, 64, 3), dtype='u1'),
               fps=10, overlay='seen.mp4')"
env/bin/harken predict camera seen.mp4 | grep not_seen

only cluster
env/bin/python -c "
import distributed, harken
with distributed.LocalCluster(n_workers=1, processes=False, protocol='tcp', host='127.0.0.1',
                              dashboard_address=None) as cluster:
    harken.train('mydata', cluster=cluster.scheduler_address)"

only serve
env/bin/harken serve --init home.toml >/dev/null
env/bin/harken demo --live >demo.log &
demo=$!
trap 'kill "$demo"; wait "$demo"; rm -rf "$scratch"' EXIT
timeout 120 bash -c 'until grep -q ^Open demo.log; do sleep 1; done'
address="$(grep -o 'http://[0-9.:]*' demo.log)"
for path in sign-in static/harken.js; do
    env/bin/python -c "import httpx; httpx.get('$address/$path').raise_for_status()"
done
