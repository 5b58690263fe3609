import re

import pytest
from visiting import PASSWORD, PERSON, Visitor, signed_in, text_of, user
from watched import FALLS, config_of

from harken.data.clock import DAY_S
from harken.monitor.config.passwords import hash_of
from harken.monitor.dashboard import alert_pages, home_page, overview, person_pages, timeline_page
from harken.monitor.store import tables

FORM = {
    "at": 1772442000,
    "start": "10:00:01",
    "end": "10:00:09",
    "label": "a secret",
    "verdict": "false",
}


def two_homes():
    config = config_of(name="The secret flat")
    belt = {"kind": "wearable", "token": "the-token-of-the-other-belt"}
    config["homes"]["cottage"] = config["homes"]["flat"] | {
        "name": "Cottage",
        "devices": {"belt": belt},
    }
    config["users"] |= {"stranger": user(["cottage"]), "cousin": user(["flat"], manage=False)}
    return config


def routes(**names):
    for part in (overview, alert_pages, home_page, person_pages, timeline_page):
        for route in part.router.routes:
            yield from ((method, route.path.format(**names)) for method in route.methods)


def fallen(watch):
    watched = watch(two_homes())
    watched.play(FALLS)
    page = signed_in(watched).submit(f"{PERSON}/timeline", **FORM).text
    label_id = re.search(r"labels/(\w+)/remove", page)[1]
    alert_id = watched.get("/api/alerts")[0]["id"]
    return watched, {
        "home": "flat",
        "person": "resident",
        "alert_id": alert_id,
        "label_id": label_id,
    }


def is_untouched(watched):
    (home, _), labels = watched.get("/api/homes"), watched.count(tables.labels)
    return home["alerts"][0]["real"] is None and not home["paused_until"] and labels == 1


def test_no_route_leads_a_user_to_anothers_home(watch):
    watched, names = fallen(watch)
    stranger, form = signed_in(watched, "stranger"), FORM | {"until": "2026-03-09T10:00"}
    assert len(list(routes(**names))) >= 13
    for method, path in routes(**names):
        response = stranger.get(path) if method == "GET" else stranger.submit(path, **form)
        assert response.status_code == (200 if path in {"/", "/status", "/alerts"} else 404), path
        assert not re.search("secret|fallen|needs an answer|flat", text_of(response)), path
    # Nor by way of their own home, or of the API.
    own = f"/homes/cottage/people/resident/labels/{names['label_id']}/remove"
    assert stranger.submit(own).status_code == 404
    assert "secret" not in stranger.reads("/homes/cottage/people/resident/timeline")
    assert stranger.get("/homes/cottage/people/resident/training-set").status_code == 409
    assert stranger.get("/api/homes").status_code == 401
    assert is_untouched(watched)


def test_every_route_needs_a_sign_in_and_every_form_its_token(watch):
    watched, names = fallen(watch)
    nobody, daughter = Visitor(watched.app), signed_in(watched)
    for method, path in routes(**names):
        response = nobody.get(path) if method == "GET" else nobody.submit(path, **FORM)
        assert response.url.path == "/sign-in", path
        if method == "POST":
            for token in ("", nobody.token(), "é" * 80):
                assert daughter.post(path, data=FORM | {"token": token}).status_code == 403
            foreign = {"Sec-Fetch-Site": "same-site"}
            form = FORM | {"token": daughter.token()}
            assert daughter.post(path, data=form, headers=foreign).status_code == 403
    assert (
        nobody.post("/sign-in", data={"name": "daughter", "password": PASSWORD}).status_code == 403
    )
    assert is_untouched(watched)


def test_exports_and_pauses_need_the_right_to_manage(watch):
    watched, _ = fallen(watch)
    cousin = signed_in(watched, "cousin")
    assert cousin.get(f"{PERSON}/training-set").status_code == 403
    assert cousin.submit("/homes/flat/pause", until="2026-03-09T10:00").status_code == 403
    daughter = signed_in(watched)
    paused = daughter.submit("/homes/flat/pause", until="2026-03-09T10:00")
    assert "paused until 10:00 on Mon 9 Mar" in text_of(paused)
    assert "paused until" not in text_of(daughter.submit("/homes/flat/pause"))


@pytest.mark.parametrize("name", ["daughter", "nobody"])
def test_attempts_are_limited_alike_for_any_name(watch, name):
    watched = watch()
    visitor = Visitor(watched.app)
    assert [visitor.sign_in(name, "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert "Try again in 15 minutes" in text_of(visitor.sign_in(name.upper()))
    watched.now_s += 901
    assert visitor.sign_in(f" {name.title()} ").status_code == (200 if name == "daughter" else 401)


@pytest.mark.parametrize("ending", ["signing out", "a month", "a new password"])
def test_a_sign_in_outlasts_a_restart_until_it_is_ended(watch, ending):
    watched = watch()
    first = signed_in(watched)
    cookies = dict(first.cookies)
    watched.wait(0)
    watched.restart()
    again = Visitor(watched.app, cookies=cookies)
    assert again.get("/").url.path == "/"
    if ending == "signing out":
        again.submit("/sign-out")
    elif ending == "a new password":
        config = watched.path.read_text().replace(user()["password_hash"], hash_of("another one"))
        watched.path.write_text(config)
    watched.restart(31 * DAY_S if ending == "a month" else 1)
    assert Visitor(watched.app, cookies=cookies).get("/").url.path == "/sign-in"


def test_signing_in_leads_back_to_the_page_and_never_elsewhere(watch):
    visitor = Visitor(watch().app)
    form = visitor.get(PERSON)
    assert "default-src 'none'" in form.headers["content-security-policy"]
    assert visitor.get("/sign-in", params={"then": "//example.org"}).status_code == 422
    fields = {"name": "daughter", "password": PASSWORD, "token": visitor.token()}
    response = visitor.post(form.url, data=fields)
    assert response.url.path == PERSON
    cookie = response.history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie
    fields["token"] = visitor.token()
    by_tls = visitor.post(
        form.url, data=fields, headers={"Origin": "https://a"}, follow_redirects=False
    )
    assert "Secure" in by_tls.headers["set-cookie"]


def test_a_link_opens_one_alert_and_for_a_week(watch):
    watched = watch(alerts={"lost_min": 1e6, "silence_h": 1e6})
    watched.play(FALLS)
    holder, link = Visitor(watched.app), watched.received[0].link.partition("8470")[2]
    assert "The hardest jolt" in holder.reads(link)
    assert "Marked as real by daughter" in text_of(holder.post(link, data={"verdict": "real"}))
    assert holder.get("/").url.path == "/sign-in"
    watched.now_s += 8 * DAY_S
    assert holder.post(link, data={"verdict": "false"}).url.path == "/sign-in"
