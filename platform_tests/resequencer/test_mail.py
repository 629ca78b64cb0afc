import pytest
from aiosmtpd.smtp import AuthResult

from nightaudit.errors import NightauditError, SettingsError
from nightaudit.mail import send
from nightaudit.resequencer.doctor import diagnose
from nightaudit.resequencer.queue import Queue
from nightaudit.resequencer.systems import set_system
from platform_tests.resequencer.parts import Mailbox


def test_a_subject_cannot_add_headers(home, mailbox):
    send(home.configure(mailbox.toml).mail, ["ops@example.com"], "Zoë\r\nBcc: x@example.com", "Body")
    (message,) = mailbox.messages
    assert (message["Subject"], message["Bcc"]) == ("Zoë Bcc: x@example.com", None)


def test_it_signs_in_and_does_not_quote_a_refused_password(home):
    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == b"right", handled=False)

    with Mailbox().open(authenticator=check, auth_require_tls=False) as box:
        send(home.configure(f'{box.toml}username = "me"\npassword = "right"').mail, ["a@example.com"], "S", "B")
        with pytest.raises(NightauditError, match="535") as refusal:
            send(home.configure(f'{box.toml}username = "me"\npassword = "hunter2"').mail, ["a@example.com"], "S", "B")
    assert len(box.messages) == 1 and "hunter2" not in str(refusal.value)


def test_it_does_not_fall_back_to_plain_text(home, mailbox):
    with pytest.raises(NightauditError, match="STARTTLS"):
        send(home.configure(f'{mailbox.toml}security = "starttls"').mail, ["ops@example.com"], "S", "B")
    assert mailbox.messages == []


def test_a_remote_server_is_encrypted_by_default_and_never_gets_a_password_in_the_clear(home):
    remote = '[mail]\nhost = "smtp.example.com"\nusername = "me"\npassword = "x"\n'
    assert home.configure(remote).mail.encryption == "starttls"
    with pytest.raises(SettingsError, match="a password needs"):
        home.configure(f'{remote}security = "none"')


def test_the_doctor_says_what_to_fix_and_sends_nothing(home, mailbox, target):
    settings = home.configure(f'{mailbox.toml}[events.systems.RMS.headers]\nX-Key = "env:NOT_SET_ANYWHERE"')
    with Queue(settings) as queue:
        set_system(queue, "CRM")
        set_system(queue, "RMS", endpoint=target.url)
    *well, (_, crm), (_, rms) = diagnose(settings)
    assert [remedy for _, remedy in well] == [None] * 3
    assert "events set CRM --endpoint" in crm and "NOT_SET_ANYWHERE" in rms
    assert (mailbox.messages, target.bodies) == ([], [])
