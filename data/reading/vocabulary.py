"""What headings and file names mean, in English and the larger European languages."""

import re
import unicodedata
from functools import lru_cache


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


ID = _any("ids? identifier identifiant no nr num number nummer numero n code cod codigo codice key ref reference uuid")
NAME = _any("name title nom nombre nome naam namn navn nazwa titel titre titulo titolo label libelle bezeichnung")
TEXT = _any("description desc descripcion descricao descrizione beschreibung designation omschrijving opis")
USER = _any(
    "user customer cust client cliente member buyer shopper reviewer rater consumer subscriber viewer listener reader "
    "player purchaser patron person respondent kunden? kund kaufer nutzer benutzer mitglied utilisateur acheteur "
    "usuario comprador utente klant gebruiker klient klienta uzytkownik asiakas musteri "
    "клиент пользователь 客户 用户 顧客"
)
ITEM = _any(
    "item lineitem product prod article artikel produkt produktu produit producto produto prodotto articulo articolo "
    "artigo movie film pelicula book buch livre libro song track artist album game anime show joke place restaurant "
    "business hotel recipe course video app beer wine dish stock material goods ware vare towar tuote urun товар 商品"
)
ORDER = _any(
    "order invoice transaction receipt basket bestell bestellung auftrags? rechnungs? commande facture pedido factura "
    "ordine bestelling zamowienia"
)
RATING = _any(
    "ratings? rate stars? score grade vote bewertung sterne note notation etoiles evaluation valoracion puntuacion "
    "calificacion estrellas nota avaliacao voto valutazione punteggio stelle beoordeling waardering sterren ocena "
    "betyg puan оценка рейтинг 评分 評価"
)
QUANTITY = _any(
    "quantity quantities qty units count plays playcount listens views clicks purchases pieces pcs menge anzahl stuck "
    "stuckzahl quantite qte cantidad unidades quantidade qtd quantita aantal antal ilosc maara adet количество 数量"
)
PRICE = _any("price preis prix precio preco prezzo prijs pris cena hinta fiyat цена 单价 価格")
SPEND = _any("total amount revenue sales spend spent umsatz betrag summe montant importe valor importo totale bedrag")
DATE = _any("date datetime time timestamp ts day datum zeit zeitstempel fecha data dato tarih дата 日期 日付")
MAIL = _any("e?mail(?:address|adresse)? courriel correo(?:electronico)?")
SALUTATION = _any("title titel titre titulo titolo")
FIRST_NAME = _any("firstname givenname forename vorname prenom voornaam")
LAST_NAME = _any("lastname surname familyname nachname nom apellidos? cognome achternaam")
TOTAL = _any("(?:grand|sub)?totals? sum summe gesamt gesamtsumme gesamtergebnis totale totaal totalgeneral somme razem")

# For each role, patterns from the surest down. They match the whole of a squashed heading.
ROLES = {
    "user": (
        f"{USER}unique{ID}",
        f"{USER}(?:user|account)?{ID}|{ID}{USER}|uid",
        f"{USER}s?",
        f"(?:{USER}|billing|contact)?{MAIL}{USER}?",
        f"(?:{USER}|billing){NAME}|{NAME}{USER}",
        f"(?:visitor|account|household|loyalty|loyaltycard|card|profile|contact|guest|student){ID}?|.+{USER}{ID}",
        f"session{ID}?",
    ),
    "item": (
        f"{ITEM}{ID}|{ID}{ITEM}|iid",
        f"(?:{ITEM}|variant)?(?:sku|asin|isbn(?:10|13)?|ean|upc|gtin|barcode){ID}?",
        f"{ITEM}s?",
        f"{ITEM}(?:{NAME}|{TEXT})|(?:{NAME}|{TEXT}){ITEM}",
        f"title|titel|titre|titulo|reference|{TEXT}",
    ),
    "rating": (
        f"(?:{USER}|{ITEM}|review|overall|star|my)?{RATING}(?:value|given|outof\\d+|\\d+(?:to\\d+)?)?|overall|(?:is)?liked?|thumbs(?:up)?",
        "(?!.*(?:avg|average|mean|count|num|total|date|time|id$)).*(?:rating|stars|bewertung).*",
    ),
    "quantity": (
        f"(?:{ITEM}|{ORDER}|net|line|play|listen|view|click|purchase|total)?{QUANTITY}"
        f"(?:ordered|sold|purchased|bought|vendue|vendida|{ITEM})?",
        "(?!.*(?:stock|refund|return))(?:.*(?:quantity|qty).*|times.+ed)",
    ),
    "price": (
        f"(?:unit|einzel|stuck|stuks?|{ITEM}|sales?|selling|net)?{PRICE}(?:unit.*|each|perunit|eur|usd|gbp|ht|ttc)?",
        f"{ITEM}cost",
    ),
    "spend": (
        f"(?:line|row|{ITEM})(?:sub|net)?{SPEND}",
        f"(?:total|net|gross|gesamt|sales?|purchase)?{SPEND}(?:total|eur|usd|gbp|paid)?|(?:total|gesamt){PRICE}",
    ),
    "date": (
        f"(?:{ORDER}|purchase|sales?|rating|review|event|kauf|unix|unixreview)?{DATE}(?:{ORDER}|achat|compra|utc)?"
        "|(?:created|ordered|purchased|rated|reviewed)(?:at|on)?",
        "(?!.*(?:birth|geburt|signup|join|regist|release|since))(?:.*(?:date|datum|timestamp|fecha).*|paidat)",
    ),
    "item_name": (
        f"{ITEM}{NAME}|{NAME}{ITEM}",
        f"{ITEM}|title|titel|titre|bezeichnung|libelle",
        f"{ITEM}?{TEXT}{ITEM}?",
    ),
    "user_name": (f"(?:{USER}|billing|full){NAME}|{NAME}{USER}", USER),
    "order": (f"{ORDER}{ID}?|{ID}{ORDER}",),
    "status": (f"(?:{ORDER}|financial|payment|line)?(?:status|statut|estado|stato){ORDER}?",),
}
VOID = _any(
    "(?:wc)?(?:cancell?ed|refunded|failed) returned void(?:ed)? declined storniert erstattet annulee? remboursee? "
    "cancelad[oa] reembolsad[oa] annullato rimborsato geannuleerd"
)
TRAIT = _any(
    "age alter edad gender sex geschlecht sexe sexo country land pays pais city region segment occupation income "
    "category kategorie categorie categoria genres? tags? brand year location"
)
KNOWN = "|".join([ID, NAME, TRAIT, *(pattern for patterns in ROLES.values() for pattern in patterns)])
SURELY_RATING = f"(?:{USER}|review|overall|star)?(?:ratings?|stars|bewertung|valoracion|valutazione|beoordeling)"
SUBJECTS = {
    "user": f"{USER}|people|contact|demograph",
    "item": f"{ITEM}|catalog|inventory|sortiment",
    "main": f"{ORDER}|rating|review|sales|purchase|interaction|event|bewertung|vente|venta",
}
MONTH = _any(
    "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sept?(?:ember)? oct(?:ober)? "
    "nov(?:ember)? dec(?:ember)?"
)
FILLERS = {"of", "the", "de", "del", "du", "do", "da", "di", "d", "l", "la", "des"}


def words(text: str) -> list[str]:
    """Lower case and without accents: "Nº de Référence (EAN)" gives no, reference."""
    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"(?<=.)[(\[].*?[)\]]", " ", plain)).replace("#", " no ")
    return [word for word in re.findall(r"[^\W_]+", spaced.lower().replace("ł", "l")) if word not in FILLERS]


@lru_cache(4096)
def squash(heading: str) -> str:
    return "".join(words(heading[:100]))


def means(heading: str, pattern: str) -> bool:
    return re.fullmatch(pattern, squash(heading)) is not None


def rank(heading: str, role: str) -> int | None:
    """How surely the heading names the role, from 0 for the surest."""
    return next((tier for tier, pattern in enumerate(ROLES[role]) if means(heading, pattern)), None)


def ranked(headings: list[str], role: str) -> list[str]:
    """The headings that may name the role, the surest first."""
    tiers = {heading: tier for heading in headings if (tier := rank(heading, role)) is not None}
    return sorted(tiers, key=tiers.__getitem__)


def is_code(heading: str) -> bool:
    """Whether its values label things, even when written in digits."""
    return any(re.fullmatch(f"{ID}|zip|.*(?:code|nummer)|plz|phone|tel|fax|sku|ean|isbn", w) for w in words(heading))


def file_is_about(name: str, subject: str) -> bool:
    """Whether the name of a file or sheet speaks of one of the `SUBJECTS`."""
    return re.search(SUBJECTS[subject], squash(name.rpartition("/")[2])) is not None
