import re

from tests.serving import Server

PASSWORD = "a long enough phrase"


def test_a_person_added_on_the_command_line_signs_in_through_a_proxy(cli):
    settings = 'public_url = "https://Reviews.example.com/"\ntrusted_proxy = "127.0.0.1"\n'
    (cli.home / "config.toml").write_text(settings + "[limits]\nsign_ins_per_minute = 1\n")
    cli("repo", "add", "--name", "shop")
    assert cli("user", "add", "newcomer", "--role", "lead").stdout.startswith("https://reviews.example.com/sign-in/")
    assert "too short" in cli("user", "password", "newcomer", stdin="short\n", status=2).stderr
    assert "lead in shop" in cli("user", "password", "newcomer", stdin=f"{PASSWORD}\r\n").stdout

    with Server(cli, "--workers", 0) as server:
        assert server.get("/sign-in/", headers={"Host": "other.example.com"}).status_code == 400
        proxied = {"Host": "reviews.example.com", "Origin": "https://reviews.example.com"}
        form = server.get("/sign-in/", headers=proxied)
        assert "max-age" in form.headers["Strict-Transport-Security"]
        cookie = {"Cookie": form.headers["Set-Cookie"].partition(";")[0]}
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[1]

        def sign_in(headers, **typed):
            data = {"username": "newcomer", "password": PASSWORD, "csrfmiddlewaretoken": token} | typed
            headers = proxied | cookie | headers
            return server.request("POST", "/sign-in/", headers=headers, data=data, allow_redirects=False)

        assert sign_in({"Origin": "https://other.example.com"}).status_code == 403
        assert sign_in({}, csrfmiddlewaretoken="").status_code == 403
        guesses = [sign_in({"X-Forwarded-For": "192.0.2.1"}, username=name).status_code for name in "ab"]
        assert guesses == [200, 429]
        done = sign_in({"X-Forwarded-For": "192.0.2.2"})
        assert done.status_code == 302
        (session,) = [one for one in done.raw.headers.getlist("Set-Cookie") if "session" in one]
        assert "Secure" in session and "HttpOnly" in session
