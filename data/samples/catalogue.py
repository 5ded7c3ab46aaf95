"""What the generated shop sells, and to whom."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Taste:
    """A planted taste: who tends to have it, and the products that go with it."""

    name: str
    share: float  # of all customers
    women: float  # the share of its customers
    age: float  # their mean
    price: float  # its products' median
    styles: tuple[str, ...]
    categories: dict[str, tuple[str, ...]]


def _taste(name: str, share: float, women: float, age: float, price: float, styles: str, **goods: str) -> Taste:
    categories = {category.capitalize(): tuple(names.split(", ")) for category, names in goods.items()}
    return Taste(name, share, women, age, price, tuple(styles.split(", ")), categories)


# In a ring: a customer's second taste is most often next to their first.
TASTES = (
    _taste(
        "Home cooks", 0.17, 0.62, 44, 24, "Classic, Everyday, Bistro, Farmhouse, Professional, Compact",
        cookware="Frying Pan, Casserole Dish, Chef's Knife, Stockpot, Wok, Chopping Board, Roasting Tin",
        baking="Loaf Tin, Rolling Pin, Mixing Bowl, Cake Stand, Proving Basket, Piping Set, Muffin Tray",
    ),
    _taste(
        "Gardeners", 0.13, 0.52, 61, 17, "Heritage, Cottage, Orchard, Meadow, Allotment, Woodland",
        garden="Trowel, Secateurs, Watering Can, Kneeling Pad, Hand Fork, Hose Reel, Bird Feeder",
        plants="Rose Bush, Tulip Bulbs, Tomato Seeds, Herb Planter, Lavender, Apple Tree, Sweet Pea Seeds",
    ),
    _taste(
        "Makers", 0.10, 0.16, 52, 38, "Heavy-Duty, Precision, Workshop, Trade, Pocket, Forged",
        tools="Drill, Socket Set, Chisel Set, Spirit Level, Tenon Saw, Claw Hammer, Bench Vice",
        motoring="Tyre Inflator, Jump Leads, Polishing Kit, Trolley Jack, Inspection Lamp, Torque Wrench, Roof Bars",
    ),
    _taste(
        "Gamers", 0.13, 0.22, 25, 46, "Neon, Stealth, Arcade, Wireless, Tournament, Retro",
        gaming="Controller, Keyboard, Gaming Mouse, Joystick, Racing Wheel, Desk Mat, Console Stand",
        audio="Headphones, Earbuds, Speaker, Microphone, Turntable, Soundbar, Amplifier",
    ),
    _taste(
        "Outdoor types", 0.14, 0.42, 35, 42, "Alpine, Trail, Ultralight, Summit, All-Weather, Coastal",
        camping="Tent, Sleeping Bag, Rucksack, Head Torch, Camp Stove, Walking Poles, Flask",
        running="Running Shoes, Sports Watch, Rain Jacket, Running Socks, Water Bottle, Foam Roller, Base Layer",
    ),
    _taste(
        "Self-carers", 0.12, 0.86, 29, 19, "Jasmine, Citrus, Sea Salt, Sandalwood, Rosewater, Green Tea",
        skincare="Face Serum, Night Cream, Cleanser, Lip Balm, Clay Mask, Hand Cream, Toner",
        bath="Bath Oil, Body Scrub, Candle, Shampoo, Soap Bar, Reed Diffuser, Pillow Mist",
    ),
    _taste(
        "Young families", 0.12, 0.66, 34, 16, "Rainbow, Safari, Little Fox, Starry Night, Dinosaur, Seaside",
        toys="Building Blocks, Jigsaw, Train Set, Soft Toy, Play Tent, Stacking Cups, Puppet",
        nursery="Sleepsuit, Cot Mobile, Bib Set, Night Light, Baby Blanket, Changing Bag, Beaker",
    ),
    _taste(
        "Readers and crafters", 0.09, 0.72, 57, 13, "Vintage, Botanical, Indigo, Illustrated, Marbled, Nordic",
        stationery="Notebook, Fountain Pen, Reading Journal, Bookends, Letter Set, Diary, Bookmark",
        crafts="Watercolour Set, Knitting Kit, Sketchbook, Embroidery Kit, Sewing Box, Quilting Squares, Yarn",
    ),
)  # fmt: skip

REGIONS = {"North": 0.22, "South": 0.27, "East": 0.17, "West": 0.15, "Central": 0.19}

SEASONS = {"Garden": 130, "Plants": 105, "Camping": 195, "Toys": 345, "Gaming": 340, "Baking": 330}  # the peak's day
USED_UP = ("Skincare", "Bath", "Plants", "Stationery", "Crafts", "Nursery", "Running")  # most often bought again
