"""Plain-text mail over SMTP."""

import smtplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from nightaudit.config.events import MailSettings
from nightaudit.errors import NightauditError

TIMEOUT_SECONDS = 10


def send(mail: MailSettings, to: Sequence[str], subject: str, body: str) -> None:
    message = EmailMessage()
    message["From"] = mail.sender
    message["To"] = " ".join(", ".join(to).split())
    message["Subject"] = " ".join(subject.split())
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain=mail.sender.rpartition("@")[2])
    message.set_content(body)
    with signed_in(mail) as server:
        server.send_message(message)


@contextmanager
def signed_in(mail: MailSettings) -> Iterator[smtplib.SMTP]:
    # Without a context of its own, smtplib does not check the server's certificate.
    context = ssl.create_default_context() if mail.encryption != "none" else None
    try:
        with (
            smtplib.SMTP_SSL(mail.host, mail.port, timeout=TIMEOUT_SECONDS, context=context)
            if mail.encryption == "tls"
            else smtplib.SMTP(mail.host, mail.port, timeout=TIMEOUT_SECONDS)
        ) as server:
            if mail.encryption == "starttls":
                server.starttls(context=context)
            if mail.username and mail.password:
                server.login(mail.username, mail.password.reveal())
            yield server
    except OSError as error:
        raise NightauditError(
            f"Cannot send mail through {mail.host}:{mail.port}: {error}. Check [mail] in the settings."
        ) from None
    except UnicodeError:
        raise NightauditError("The host, username and password under [mail] must be ASCII.") from None
