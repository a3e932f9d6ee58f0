"""The login in the user's own settings for Claude Code, without the rest of those settings."""

import os
import re
from collections.abc import Mapping

from pydantic import BaseModel, ValidationError
from pydantic.alias_generators import to_camel

from trueup.model import Source, TrueupError

# Of Claude Code's own variables only those of a login pass, since others load files and plugins.
_NOT_FOR_A_LOGIN = re.compile(
    r"PATH$|CLAUDE_(?!CODE_(USE_|SKIP_\w+_AUTH|OAUTH_|CLIENT_|CERT_|PROXY_|API_KEY_))",
    re.IGNORECASE,
)


class Login(BaseModel, alias_generator=to_camel):
    env: dict[str, str | int | float | bool] = {}
    api_key_helper: str | None = None
    aws_auth_refresh: str | None = None
    aws_credential_export: str | None = None
    gcp_auth_refresh: str | None = None

    @property
    def variables(self) -> dict[str, str]:
        return {
            name: value if isinstance(value, str) else str(value).lower()
            for name, value in self.env.items()
            if not _NOT_FOR_A_LOGIN.match(name)
        }

    @property
    def helpers(self) -> str:
        """The commands that fetch a credential, as a settings file."""
        return self.model_dump_json(by_alias=True, exclude={"env"}, exclude_none=True)


def read_login(environment: Mapping[str, str]) -> Login:
    home = environment.get("USERPROFILE" if os.name == "nt" else "HOME", "")
    folder = environment.get("CLAUDE_CONFIG_DIR") or os.path.join(home, ".claude")
    path = os.path.join(folder, "settings.json")
    # A relative path would lead to the audited repository's settings.
    if not os.path.isabs(path) or not os.path.isfile(path):
        return Login()
    try:
        with open(path, "rb") as file:
            return Login.model_validate_json(Source.decode(path, file.read()).text.strip() or "{}")
    except OSError as error:
        raise TrueupError(f"can't read {path}: {error.strerror}") from error
    except ValidationError as error:
        # Going on without it could send the code past the user's gateway. No value is quoted.
        first = error.errors()[0]
        cause = ": ".join(map(str, [*first["loc"][:2], first["msg"]]))
        raise TrueupError(f"can't take the login from {path} ({cause}); mend it") from None
