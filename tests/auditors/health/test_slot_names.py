import pytest


@pytest.mark.parametrize(
    ("line", "is_a_key"),
    [
        ('DATA_OAUTH_SIGNING_KEY = "oauth_signing_key"', False),
        ('STORED_OAUTH_SIGNING_KEY = "oauth_signing_key"', False),
        ('CONF_JWT_SECRET = "jwt_secret"', False),
        ('JWT_SECRET = "secret"', True),
        ('CONF_JWT_SECRET = "k3j2h4g5f6d7s8a9q0w1"', True),
    ],
)
def test_a_constant_that_names_a_setting_is_no_key(project, line, is_a_key):
    project.commit({"app/const.py": line + "\n"})
    rules = [rule for rule, _ in project.found("health", "--offline")]
    assert ("literal-signing-key" in rules) == is_a_key
