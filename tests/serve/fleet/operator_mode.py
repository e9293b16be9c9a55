"""Makes a NATS operator, as nsc would: prints the server's config, and writes two users' files.

The account of user.creds is known to the server, and that of stranger.creds is not.
"""

import base64
import binascii
import json
import os
import subprocess
import tempfile
from pathlib import Path

# The first byte of a key's text says what it is.
OPERATOR, ACCOUNT, USER, SEED = 14 << 3, 0, 20 << 3, 18 << 3
PKCS8_ED25519 = bytes.fromhex("302e020100300506032b657004220420")
UNLIMITED = {"subs": -1, "data": -1, "payload": -1}


def key_text(raw: bytes) -> str:
    checksum = binascii.crc_hqx(raw, 0).to_bytes(2, "little")
    return base64.b32encode(raw + checksum).decode().rstrip("=")


def part(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class Key:
    def __init__(self, kind: int) -> None:
        self.secret = os.urandom(32)
        self.seed = key_text(bytes([SEED | kind >> 5, (kind & 31) << 3]) + self.secret)
        public = self.openssl("pkey -inform DER -in key -pubout -outform DER")
        self.public = key_text(bytes([kind]) + public[-32:])

    def openssl(self, command: str, text: str = "") -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "key").write_bytes(PKCS8_ED25519 + self.secret)
            Path(folder, "text").write_text(text, encoding="ascii")
            return subprocess.check_output(["openssl", *command.split()], cwd=folder)

    def vouch(self, subject: "Key", **claims: object) -> str:
        header = {"typ": "JWT", "alg": "ed25519-nkey"}
        body = {"iss": self.public, "sub": subject.public, "nats": claims | {"version": 2}}
        text = ".".join(part(json.dumps(each).encode()) for each in (header, body))
        signature = self.openssl("pkeyutl -sign -rawin -keyform DER -inkey key -in text", text)
        return f"{text}.{part(signature)}"


def write_user(name: str, account: Key) -> None:
    user = Key(USER)
    blocks = {"NATS USER JWT": account.vouch(user, type="user", **UNLIMITED),
              "USER NKEY SEED": user.seed}
    Path(name).write_text("".join(f"-----BEGIN {title}-----\n{text}\n------END {title}------\n\n"
                                  for title, text in blocks.items()), encoding="ascii")


def main() -> None:
    operator, system, account = Key(OPERATOR), Key(ACCOUNT), Key(ACCOUNT)
    limits = {**UNLIMITED, "conn": -1, "imports": -1, "exports": -1, "wildcards": True}
    storage = {"disk_storage": -1, "mem_storage": -1, "streams": -1, "consumer": -1}
    write_user("user.creds", account)
    write_user("stranger.creds", Key(ACCOUNT))
    print(f"operator: {operator.vouch(operator, type='operator')}")
    print(f"system_account: {system.public}\nresolver: MEMORY\nresolver_preload: {{")
    print(f"{system.public}: {operator.vouch(system, type='account', limits=limits)}")
    print(f"{account.public}: {operator.vouch(account, type='account', limits=limits | storage)}")
    print("}")


if __name__ == "__main__":
    main()
