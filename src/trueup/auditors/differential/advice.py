"""What the summary and the records tell the user to do next."""

REPAIR_STEPS = (
    "Validate the intent with the user: decide which reading was meant, before any edit.",
    "Check the LLD: if it doesn't hold the validated intent, update it first.",
    "Update the EARS: reword the requirement, or add one for the unwanted behaviour.",
    "Update the tests, so that they assert the validated intent.",
    "Adjust the code only if it differs from the validated intent.",
)
SIGNPOSTS = (
    "(a) pair it with an unwanted-behavior EARS and a test that asserts the negation, and put the "
    "`@spec` on that test, which later audits then target",
    "(b) defer it to an absence audit, if you have one",
)
