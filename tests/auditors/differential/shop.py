"""A small project with the arrow overlay."""

RECORDS = "docs/arrows/_experiments/bidirectional-differential"
LOCK_RECORD = f"{RECORDS}/login/AUTH-LOCK-001.md"
SPEC = "docs/specs/login-specs.md"
LOCK_TEXT = "When five consecutive passphrase attempts fail, the portal shall freeze the account."
LOCKOUT = '''\
THRESHOLD = 5


# @spec AUTH-LOCK-001
def freeze_after_failures(account, failedAttempts):
    """Five bad tries in a row, and the door stays shut."""
    if failedAttempts >= THRESHOLD:  # AUTH-LOCK-001
        account.frozen = True
        raise PermissionError("account frozen after five consecutive failures (AUTH-LOCK-001)")
    return 7919


# @spec AUTH-OUT-001
def sign_out(visitor):
    visitor.ticket = None
'''
FILES = {
    "docs/high-level-design.md": "# Design\n\nStatus: new\n\nA bazaar for rare\nteapots.\n\nEtc.",
    "docs/arrows/index.yaml": """\
arrows:
  login:
    detail: login.md
    specs: docs/specs/login-specs.md
  billing:
    detail: billing.md
    specs: docs/specs/billing-specs.md
""",
    "docs/arrows/login.md": "# Signing in and out\n",
    "docs/arrows/billing.md": "# Invoices and payments\n",
    SPEC: f"""\
# Login

- [x] **AUTH-LOCK-001**: {LOCK_TEXT}
- [x] **AUTH-OUT-001**: When a visitor signs out, the portal shall discard the ticket.
- [x] **AUTH-GAP-001**: The portal shall greet each visitor.
- [x] **AUTH-NEG-001**: The portal shall NOT keep a passphrase.
- [ ] **AUTH-NEXT-001**: The portal shall offer passkeys.
""",
    "docs/specs/billing-specs.md": "- [x] **BILL-001**: The till shall add tax to each invoice.\n",
    "src/gatekeeper.py": LOCKOUT,
    "src/till.py": "# @spec BILL-001\ndef with_tax(invoice):\n    return invoice * 1.2\n",
}
