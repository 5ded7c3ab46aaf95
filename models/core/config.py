"""What every model's config has in common: it is frozen, and checked when it is made."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from data.errors import TastemapError

Count = Annotated[int, Field(gt=0)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]


class SettingsError(TastemapError):
    """A setting is unknown, or outside its range."""


def checked(values: Any, handler: Any) -> Any:
    """What pydantic's `handler` makes of the values. Its first complaint is put in words for the user."""
    try:
        return handler(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"])) or error.title
        raise SettingsError(f"The setting {name} cannot be {first['input']!r}. {first['msg']}.") from None


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="wrap")
    @classmethod
    def _check(cls, values: Any, handler: Any) -> Any:
        return checked(values, handler)
