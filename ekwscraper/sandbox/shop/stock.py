"""What the shop really sells on each day. Money is in euro cents."""

from dataclasses import dataclass
from random import Random

BRANDS = ("Müller", "Żuraw", "Nordvik", "Éclair", "Brandt", "Kovač", "Ostrava", "Halden")
GOODS = ("drill", "pump", "relay", "cable reel", "work lamp", "grinder", "valve", "compressor")
SELLERS = ("Volt GmbH", "Narzędzia24", "ToolHaus", "Électro Sud", "Baumarkt Süd", "ProParts")
SPECS = ("Weight", "Width", "Height", "Depth", "Power", "Voltage", "Torque", "Noise", "Warranty")
FIRST_NUMBER = 10000


@dataclass
class Product:
    sku: str
    title: str
    price: int
    old_price: int | None
    in_stock: bool
    specs: dict[str, int]
    sellers: dict[str, int]
    """Each with its price of shipping."""
    description: str | None
    changed_on: int

    @property
    def path(self) -> str:
        return f"/item/{self.sku}"

    @property
    def offers(self) -> list[tuple[str, int, int]]:
        """Seller, price and shipping, cheapest first."""
        return [
            (seller, self.price + rank * self.price // 40, shipping)
            for rank, (seller, shipping) in enumerate(self.sellers.items())
        ]


def products_on(day: int, size: int, seed: int) -> list[Product]:
    """Each day 1% leave, 1% arrive and 5% change their price."""
    products = [_new(seed, number, 0) for number in range(size)]
    made = size
    for today in range(1, day + 1):
        rng = Random(f"{seed}/day/{today}")
        products = [product for product in products if rng.random() >= 0.01]
        for product in products:
            if rng.random() < 0.05:
                product.price = round(product.price * rng.uniform(0.92, 1.08))
                product.old_price, product.changed_on = None, today
            if rng.random() < 0.01:
                product.in_stock, product.changed_on = not product.in_stock, today
        arrivals = sum(rng.random() < 0.01 for _ in range(size))
        products += [_new(seed, made + number, today) for number in range(arrivals)]
        made += arrivals
    return products


def grow(products: list[Product], day: int, seed: int) -> None:
    first = int(products[-1].sku.removeprefix("LS-")) - FIRST_NUMBER + 1
    products += [_new(seed, first + n, day) for n in range(len(products) * 15 // 100)]


def put_on_sale(products: list[Product], day: int, seed: int) -> None:
    rng = Random(f"{seed}/sale")
    for product in rng.sample(products, len(products) // 10):
        product.old_price, product.changed_on = product.price, day
        product.price = round(product.price * rng.uniform(0.6, 0.8))


def _new(seed: int, number: int, day: int) -> Product:
    rng = Random(f"{seed}/product/{number}")
    title = f"{rng.choice(BRANDS)} {rng.choice(GOODS)} {rng.choice('KMRTX')}{number + 100}"
    price = round(5 * 500 ** rng.random()) * 100 - rng.choice((0, 1, 10))
    return Product(
        sku=f"LS-{FIRST_NUMBER + number}",
        title=title,
        price=price,
        old_price=round(price * rng.uniform(1.1, 1.4)) if rng.random() < 0.15 else None,
        in_stock=rng.random() < 0.8,
        specs={name: rng.randint(1, 400) for name in rng.sample(SPECS, rng.randint(3, 9))},
        sellers={s: rng.choice((490, 690, 990)) for s in rng.sample(SELLERS, rng.randint(1, 4))},
        description=f"The {title} is built for daily use." if rng.random() < 0.7 else None,
        changed_on=day,
    )
