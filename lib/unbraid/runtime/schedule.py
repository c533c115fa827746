"""Settings of the training loop. They stand apart from it so that checking them needs no torch."""

from pydantic import Field

from unbraid.runtime.config import Config


class Training(Config):
    epochs: int = Field(default=20, ge=1, le=100_000, description="Passes over the training data.")
    batch_size: int = Field(default=64, ge=1, le=100_000, description="Rows in one step.")
    learning_rate: float = Field(default=1e-3, gt=0, le=1, description="AdamW's step size.")
    cooldown: float = Field(
        0, ge=0, le=1, description="Last share of the steps, over which the rate falls to zero."
    )
    weight_decay: float = Field(default=0, ge=0, le=1, description="AdamW's weight decay.")
    clip_norm: float | None = Field(
        default=None, gt=0, description="Largest gradient norm; null: any."
    )
    validate_every: int | None = Field(
        None, ge=1, description="Steps between validations; null: once an epoch."
    )
    patience: int | None = Field(
        None, ge=1, description="Stop after this many validations without a new best; null: never."
    )

    def rate(self, step: int, total: int) -> float:
        """The learning rate at `step`, counted from 0, of `total` steps."""
        if not self.cooldown:
            return self.learning_rate
        return self.learning_rate * min(1.0, (total - step) / (self.cooldown * total))
