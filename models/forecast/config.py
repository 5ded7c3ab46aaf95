"""The forecast's settings."""

from models.core.config import Config, Count, Positive, Share, Weight

HORIZON = 30  # days


class ForecastConfig(Config):
    periods: Count = 6  # the most earlier periods to learn from
    half_life: Positive = 90.0  # days in which a period's weight halves, for what people buy
    level_half_life: Positive = 40.0  # the same, for whether they order and what they spend
    centring: Share = 0.75  # how much of its period's mean is taken from a customer's features
    rank: Count = 64  # of the taste factors
    hidden: Count = 32
    steps: Count = 1500
    noise: Weight = 0.1  # added to the standardised inputs in training
