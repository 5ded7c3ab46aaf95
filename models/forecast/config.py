"""The forecast's settings. Durations are in days."""

from typing import Annotated

from pydantic import Field

from models.core.config import Config, Count, Positive, Share, Weight

HORIZON, YEAR = 30, 365  # the days that are forecast, as the page and the exports name them; and those of a year


class WindowConfig(Config):
    """Which data can be forecast, and which of its earlier periods are learned from."""

    periods: Count = 6  # the most to learn from
    most_lines: Count = 4 * 10**6  # summed over the periods, of which there are at least two
    shortest_past: Count = 15  # before the first period
    fewest_returning: Count = 30  # customers, in all the periods
    fewest_lines: Count = 200  # of those customers
    first_day_share: Share = 0.5  # of likes given on their user's first day, from which dates say little


class FeatureConfig(Config):
    centring: Share = 0.75  # how much of its period's mean is taken from a customer's features
    steady_weeks: Count = 8  # over which a steady seller is told from a promotion
    season_trust: Share = 0.7  # how much of last year's rise or fall in the shop's visits is expected again
    season_limit: Weight = 0.7  # the most, as a logarithm


class StoppedConfig(Config):
    """When a product has stopped selling."""

    silent_days: Count = 21  # without a sale,
    missed_sales: Positive = 5.0  # in which its former share of the shop would have sold so many
    long_silence: Count = 180  # which is enough by itself


class AffinityConfig(Config):
    rank: Count = 64  # of the taste factors
    linked_products: Count = 4000  # the best-sellers, which have links by what was bought next or with them
    links: Count = 50  # of each
    stand_ins: Count = 5  # the look-alikes whose links an unsold product borrows
    most_multiplications: Count = 10**8  # for one set of links; past that, a sample of the rows stands in
    floor: Positive = 0.05  # added to a sum of links before its logarithm is taken


class SamplingConfig(Config):
    """One period's examples."""

    most_users: Count = 20_000
    most_hits: Count = 50_000  # first purchases
    most_reorders: Count = 120_000
    misses: Count = 4  # drawn for each hit
    broad: Count = 120  # the products from which a customer's hits are thinned
    windfall: Positive = 15  # times a customer's usual spend, beyond which it is luck


class RenewalConfig(Config):
    """Products that are bought once a year, for which a few periods of 30 days have too few examples."""

    margin: Count = 65  # a gap within so much of a year may be a renewal
    fewest: Count = 5  # earlier renewals of the product
    least_rate: Share = 0.2  # of those who were due, under which it is no rhythm


class LaunchConfig(Config):
    """Which unsold products are new."""

    new_days: Count = 90  # from its launch date, or from when it was first listed
    before_share: Share = 0.9  # of products whose first sale must follow a column's date, for that to be a launch date
    few_products: Count = 10  # a first product list that adds no more unsold ones than these,
    few_share: Share = 0.02  # or than this share of the catalogue, is taken for a launch
    most_updates: Count = 13  # that are looked through, each of which has to be read


class NetworkConfig(Config):
    hidden: Annotated[int, Field(ge=0)] = 32  # with none, the model is linear
    steps: Count = 1500
    batch: Count = 512
    rate: Positive = 0.01
    warm_up: Count = 30  # steps
    noise: Weight = 0.1  # added to the standardised inputs
    decay: Weight = 0.1  # the least weight decay
    most_passes: Count = 40  # over few examples
    few_hits: Count = 3000  # under which the decay is chosen on held-out customers,
    few_steps: Count = 400  # with no more steps than these,
    most_decay: Positive = 90.0  # and up to this


class IntervalConfig(Config):
    coverage: Share = 0.8  # how often a range is meant to hold
    shop_error: Weight = 0.18  # relative, in a whole shop's next 30 days, which its earlier periods cannot show
    spend_error: Weight = 0.8  # relative, in what one buyer spends
    launch_error: Weight = 1.0  # relative, in the sales of a product that has had none
    sets: Count = 30  # of related products, on which the errors are measured
    set_size: Count = 8


class SearchConfig(Config):
    """How much work an answer may take. A cell is one customer and one product."""

    pool_cells: Count = 10**8  # scored for everyone's offers, which come from the products most in demand
    smallest_pool: Count = 3000  # products
    shortlist: Count = 40  # for each customer, beyond twice those that are wanted
    campaign_cells: Count = 10**6  # for one campaign; past that, a sample of its products stands in
    fewest_scored: Count = 24  # products in that sample
    batch_cells: Count = 10**7  # of several campaigns at a time


class RankerConfig(Config):
    """For data that cannot be forecast."""

    folds: Count = 5  # each is held out in turn,
    enough_hits: Count = 20_000  # until so many likes have been
    most_hits: Count = 40_000  # of one fold
    fewest_likes: Count = 150  # to learn from
    rarity_power: Weight = 0.6  # by which the likes of popular items are thinned
    fewest_misses: Count = 50_000  # in all the folds
    network: NetworkConfig = NetworkConfig(hidden=16)
    prior_pairs: Positive = 10  # for which the shop's rate of reorders counts in a product's
    prior_orders: Positive = 2  # for which the product's counts in a customer's
    reorder_weight: Positive = 16  # since hidden likes come from known orders, and are easier to find than later ones
    # Unlearned, of the logs of a user's breadth, an item's popularity, the lists that it is on, and its own list:
    fixed_weights: tuple[Weight, Weight, Weight, Weight] = (0.2, 0.1, 1.0, 0.1)


class ForecastConfig(Config):
    windows: WindowConfig = WindowConfig()
    features: FeatureConfig = FeatureConfig()
    stopped: StoppedConfig = StoppedConfig()
    affinity: AffinityConfig = AffinityConfig()
    sampling: SamplingConfig = SamplingConfig()
    products: NetworkConfig = NetworkConfig(steps=3000, noise=0.05, decay=0.02)  # which new products are in an order
    reorders: NetworkConfig = NetworkConfig()  # which of the customer's own are
    shortlists: NetworkConfig = NetworkConfig(hidden=0, steps=376, noise=0)
    ordering: NetworkConfig = NetworkConfig(hidden=16, steps=301, decay=0.7)
    spending: NetworkConfig = NetworkConfig(hidden=16, steps=301, decay=0.2)
    renewals: RenewalConfig = RenewalConfig()
    launches: LaunchConfig = LaunchConfig()
    ranker: RankerConfig = RankerConfig()
    intervals: IntervalConfig = IntervalConfig()
    search: SearchConfig = SearchConfig()
    half_life: Positive = 90.0  # in which a period's weight halves, for what people buy
    level_half_life: Positive = 40.0  # the same, for whether they order and what they spend
    ensemble: Count = 4  # the networks for ordering, and for spending, whose outputs are averaged
    fewest_reorders: Count = 10  # to learn reorders from
    reorder_share: Share = 0.25  # the part of the expected spend that is shared out by the reorders to expect
    largest_part: Count = 1_500_000  # lines; a larger shop's customers are dealt into parts
    chunk: Count = 2**16  # pairs whose reorder features are held at a time
    threads: Count = 4  # more would take too much memory
