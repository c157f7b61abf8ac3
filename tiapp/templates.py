"""HTML from the Jinja templates in resources/templates."""

from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined


def _source(name: str) -> str:
    return (files("tiapp.resources") / "templates" / name).read_text(encoding="utf-8")


_ENVIRONMENT = Environment(
    loader=FunctionLoader(_source),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, /, **values: object) -> str:
    """Fill in a template. Every value is escaped, unless the template marks it `| safe`."""
    return _ENVIRONMENT.get_template(template).render(values)
