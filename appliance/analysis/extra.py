"""The libraries that only the `analysis` extra installs."""

from importlib.util import find_spec

from appliance.model.errors import UserError


def require_analysis(command: str, *modules: str) -> None:
    """Call it before importing anything that needs these modules."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise UserError(
            f"`tagfloor {command}` needs the analysis extra, and {', '.join(missing)} cannot be "
            "found. Run: pip install jinja2 matplotlib scikit-learn"
        )
