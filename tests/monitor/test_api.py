"""Who may see what."""

import pytest
from watched import BELT, FALLS, config_of

RELATIVE, READER = "the-token-of-a-relative", "the-token-of-a-reader"


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture
def watched(watch):
    config = config_of(name="<b>Flat</b>", people={"resident": {"name": "<i>x</i>"}})
    own = {"devices": {"belt": {"kind": "wearable", "token": BELT + "2"}}, "name": "Other"}
    config["homes"]["other"] = config["homes"]["flat"] | own
    config["keys"] |= {
        "relative": {"token": RELATIVE, "homes": ["other"], "manage": True},
        "reader": {"token": READER, "homes": ["flat"]},
    }
    watched = watch(config)
    watched.play(FALLS)
    return watched


def every_call(watched):
    names = {"home": "flat", "person": "resident", "alert_id": watched.get("/api/alerts")[0]["id"]}
    paths = watched.get("/openapi.json")["paths"]
    assert len(paths) > 10
    return [
        (method, path.format(**names), path != path.format(**names))
        for path, methods in paths.items()
        for method in methods
        if path != "/healthz"
    ]


def test_every_call_needs_the_right_kind_of_token(watched):
    for method, path, _ in every_call(watched):
        other_kind = RELATIVE if path == "/api/readings" else BELT
        for header in ("", "Bearer wrong", f"Bearer {other_kind}"):
            answer = watched.api.request(method, path, headers={"Authorization": header})
            assert answer.status_code == 401, path


def test_a_key_reaches_no_other_home(watched):
    body = {"until": "2026-03-03T00:00"}
    for method, path, is_of_flat in every_call(watched):
        answer = watched.api.request(
            method, path, headers=bearing(RELATIVE), json=body if method == "put" else None
        )
        assert answer.status_code == 404 or not is_of_flat, path
        assert "flat" not in answer.text.lower()
    assert watched.get("/api/alerts")[0]["open"]


def test_a_key_that_does_not_manage_answers_alerts_and_no_more(watched):
    alert, headers = watched.get("/api/alerts")[0]["id"], bearing(READER)
    for method, path in (
        ("get", "people/resident/export"),
        ("delete", "people/resident/data"),
        ("delete", "pause"),
    ):
        answer = watched.api.request(method, f"/api/homes/flat/{path}", headers=headers)
        assert answer.status_code == 403
    for by in ("night shift", "day shift"):
        answer = watched.api.post(
            f"/api/alerts/{alert}/acknowledge", json={"by": by}, headers=headers
        )
        assert answer.json()["acknowledged_by"] == "night shift (reader)"
    watched.wait(0)
    told = watched.get(f"/api/alerts/{alert}/notifications")
    assert [(each["contact"], bool(each["sent"])) for each in told] == [("daughter", True)] * 2


def test_a_link_opens_its_own_alert_only_and_names_stay_text(watched):
    link = watched.received[0].link
    page = watched.api.get(link, headers={"Authorization": ""})
    assert "&lt;i&gt;x&lt;/i&gt; has fallen" in page.text
    assert "<i>" not in page.text
    watched.play(FALLS, home="other")
    other = watched.get("/api/alerts", home="other")[0]["id"]
    for wrong in (link[:-1] + "é", f"/a/{other}/{link.rpartition('/')[2]}"):
        assert watched.api.post(wrong).status_code == 404
