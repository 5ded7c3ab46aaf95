"""What headings and file names mean, in English and the larger European languages."""

import re
import unicodedata
from functools import lru_cache


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


ID = _any(
    "ids? identifier identifiant no nr num number nummer numero numer n code cod codigo codice key ref reference "
    "uuid номер код"
)
NAME = _any(
    "name title nom nombre nome naam namn navn nazwa titel titre titulo titolo label libelle bezeichnung название"
)
TEXT = _any("description desc descripcion descricao descrizione beschreibung designation omschrijving opis")
USER = _any(
    "user customer cust client cliente member buyer shopper reviewer rater consumer subscriber viewer listener reader "
    "player purchaser patron person respondent kunden? kund kaufer nutzer benutzer mitglied utilisateur acheteur "
    "usuario comprador utente klant gebruiker klient klienta uzytkownik asiakas musteri "
    "клиента? покупатель пользователь 客户 用户 顧客"
)
ITEM = _any(
    "item lineitem product prod article artikel produkt produktu produit producto produto prodotto articulo articolo "
    "artigo movie film pelicula book buch livre libro song track artist album game anime show joke place restaurant "
    "business hotel recipe course video app beer wine dish stock material goods ware vare towar tuote urun товара? 商品"
)
ORDER = _any(
    "order invoice transaction receipt basket bestell bestellung auftrags? rechnungs? beleg commande facture pedido "
    "factura orden venta venda ordine bestelling ordre zamowieni[ae] siparis заказа? 订单 注文"
)
RATING = _any(
    "ratings? rate stars? score grade vote bewertung sterne note notation etoiles evaluation valoracion puntuacion "
    "calificacion estrellas nota avaliacao voto valutazione punteggio stelle beoordeling waardering sterren ocena "
    "betyg puan оценка рейтинг 评分 評価"
)
QUANTITY = _any(
    "quantity quantities qty units count plays playcount listens views clicks purchases pieces pcs menge anzahl stuck "
    "stuckzahl quantite qte cantidad unidades quantidade qtde? quantita aantal antal ilosc maara adet количество 数量"
)
PRICE = _any("price preis prix precio preco prezzo prijs pris cena hinta fiyat цена 单价 価格")
SPEND = _any(
    "total amount revenue sales spend spent (?<=.)(?:paid|value) umsatz betrag summe gesamt montant importe valor "
    "importo totale bedrag totaal wartosc kwota belopp tutar сумма 金额 金額"
)
DISCOUNT = _any("discounts? disc rebate rabatt? nachlass remise reduction descuento desconto sconto korting скидка")
REFUND = _any("refund erstatt rembours reembols rimbors terugbeta zwrot return")
GROSS = _any("gross brutt?o? subtotal zwischensumme soustotal subtotale")
TAX = _any("tax taxes vat gst mwst ust tva iva btw")
POSTAGE = _any("shipping postage freight versand(?:kosten)? envio frete spedizione verzend(?:kosten)? wysylka доставка")
COST = _any("refund cost kosten cout custo(?!m) profit margin")
MONEY = f".*(?:{PRICE}|{SPEND}|{DISCOUNT}|{GROSS}|{COST}).*|.*(?:{TAX}|{POSTAGE}|fees?)"
CURRENCY = _any(
    "eur usd gbp chf jpy cad aud nzd sek nok dkk pln czk huf brl mxn ars inr cny rub zar idr vnd thb krw sgd aed kr zł "
    "kč tl руб"
)
SIGN = r"(?:US|R|CA?|AU?|NZ|MX|HK)?[$€£¥₹₽₺₩₫฿₱₦₴元円]|S/\.?|R[ps]\.?(?= ?\d)"
DURATION = _any("hours? hrs minutes? mins seconds? playtime watchtime stunden minuten heures horas ore uren")
DATE = _any("date datetime time timestamp ts day datum zeit zeitstempel fecha data dato tarih дата 日期 日付")
MAIL = _any("e?mail(?:address|adres(?:se)?)? courriel correo(?:electronico)?")
SALUTATION = _any("title titel titre titulo titolo")
FIRST_NAME = _any("firstname givenname forename vorname prenom voornaam imie имя")
LAST_NAME = _any("lastname surname familyname nachname nom apellidos? cognome achternaam sobrenome nazwisko фамилия")
TOTAL = _any("(?:grand|sub)?totals? sum summe gesamt gesamtsumme gesamtergebnis totale totaal totalgeneral somme razem")

# For each role, patterns from the surest down. They match the whole of a squashed heading.
ROLES = {
    "user": (
        f"{USER}unique{ID}",
        f"{USER}(?:user|account)?{ID}|{ID}{USER}|uid|{USER}username",
        f"{USER}s?",
        f"(?:{USER}|billing|contact)?{MAIL}(?:{USER}|billing)?",
        f"(?:{USER}|billing){NAME}|{NAME}{USER}",
        f"(?:visitor|account|household|loyalty|loyaltycard|card|profile|contact|guest|student){ID}?|.+{USER}{ID}"
        f"|(?:user|customer)(?!type|group|segment|class|status|zip|post|phone|order|po).+ids?",
        f"session{ID}?",
    ),
    "item": (
        f"{ITEM}{ID}|{ID}{ITEM}|iid",
        f"(?:{ITEM}|variant)?(?:sku|asin|isbn(?:10|13)?|ean|upc|gtin|barcode|артикул){ID}?{ITEM}?|parentasin",
        f"{ITEM}(?:s|list|{ID}s|spurchased|sbought)?|itemsdescription",
        f"{ITEM}(?:{NAME}|{TEXT})|(?:{NAME}|{TEXT}){ITEM}",
        f"title|titel|titre|titulo|reference|{TEXT}|(?:(?!{ORDER}|sale|line|cart).+{ITEM}|{ITEM}?variant){ID}",
    ),
    "rating": (
        f"(?:{USER}|{ITEM}|review|overall|star|my)?{RATING}(?:value|given|outof\\d+|\\d+(?:to\\d+)?)?|overall|(?:is)?liked?|thumbs(?:up)?",
        "(?!.*(?:avg|average|mean|count|num|total|date|time|id$)).*(?:rating|stars|bewertung).*",
    ),
    "quantity": (
        f"(?:{ITEM}|{ORDER}|net|line|play|listen|view|click|purchase|total)?{QUANTITY}"
        f"(?:ordered|sold|purchased|bought|vendue|vendida|{ITEM})?",
        f"(?!.*(?:stock|lager|{REFUND}|cancel|per))(?:.*(?:quanti[td]|qty|cantidad|menge).*|times.+ed)",
        f"(?:total|play|played|watch|listening)?{DURATION}(?:played|watched|listened|spent|total|forever)?",
    ),
    "price": (
        f"(?:unit|einzel|stuck|stuks?|{ITEM}|sales?|selling|verkaufs|net)?{PRICE}"
        f"(?:unit.*|each|per.+|jednostkowa|{ITEM}|{CURRENCY}|ht|ttc|net+o|brutto)?|valorunitario",
        f"{ITEM}cost|(?!.*(?:cost|purchase|compare|total|{POSTAGE}|einkauf|achat|coste?|{DISCOUNT}$)).*{PRICE}",
        f"(?!.*(?:{COST}|purchase|compare|total|{POSTAGE}|{TAX}$|{ID}$|range|band|tier|change|diff)).*{PRICE}.+",
    ),
    "spend": (
        f"(?:line|row|{ITEM}|positions?)(?:sub|net)?{SPEND}|{SPEND}(?:line|ligne|linea|riga|{ITEM})|extended.+",
        f"net+o?{SPEND}|{SPEND}net+o?",
        f"(?:total|gesamt|sales?|purchase|{ORDER})?{SPEND}(?:{SPEND}|{ORDER}|{CURRENCY}|ttc|ht)?"
        f"|(?:total|gesamt){PRICE}{CURRENCY}?|{PRICE}totale?",
        f"{GROSS}(?:{SPEND}|{PRICE})?|{SPEND}{GROSS}",
    ),
    "discount": (f"(?!.*(?:code|{POSTAGE}|{PRICE}|{TAX}$|{ID}$|after|ed)).*{DISCOUNT}.*",),
    "returned": (f"{QUANTITY}{REFUND}.*|{REFUND}.*{QUANTITY}",),
    "refund": (f"(?:{ORDER}|{SPEND}|line)?{REFUND}(?:s|ed|ung|ement|e|o|ado|ato)?{SPEND}?",),
    "currency": (
        f".*(?:currency|wahrung|waehrung|devise|moneda|divisa|moeda|valuta|waluta|валюта|通貨){ID}?|ccy|curr?",
    ),
    "date": (
        f"(?:{ORDER}|purchase|sales?|rating|review|event|kauf|unix|unixreview){DATE}(?:utc)?|{DATE}(?:{ORDER}|achat|compra)"
        f"|{ORDER}(?:purchase|created?|placed).+",
        f"{DATE}(?:utc)?|(?:created|ordered|purchased|rated|reviewed)(?:at|on)?",
        "(?!.*(?:birth|geburt|signup|join|regist|release|since|ship|deliver|liefer|livraison|envio|entrega|due|updat))"
        "(?:.*(?:date|datum|timestamp|fecha).*|data.+|paidat)",
        ".*(?:shipped|ship|delivery|liefer).*(?:date|datum)",
    ),
    "item_name": (
        f"{ITEM}{NAME}|{NAME}{ITEM}",
        f"{ITEM}|title|titel|titre|bezeichnung|libelle",
        f"{ITEM}?{TEXT}{ITEM}?",
    ),
    "user_name": (f"(?:{USER}|billing|full){NAME}|{NAME}{USER}", USER),
    "order": (f"(?:sales?)?{ORDER}ids?", f"(?:sales?)?{ORDER}{ID}?|{ID}{ORDER}|(?:sale|ticket|bill|cart|txn|bon){ID}"),
    "status": (".*(?:status|statut|estado|stato|etat|situacao|durum|статус).*|state",),
    "cancelled": ("(?:order)?(?:cancell?ed|voided|cancell?ation)(?:at|on|date|time)",),
    "consent": (  # the first says who has declined
        "(?!.*(?:sms|reason|phone|call)).*(?:unsub(?:scribe.*)?|opt(?:ed)?out.*|(?:dont|not)(?:contact|e?mail|market).*"
        "|abgemeldet|werbesperre|desinscrit|desabonne|afgemeld)|no(?:marketing|e?mails?|contact)|dnc",
        "(?!.*(?:sms|whatsapp|phone|cookie|source|level|updated|reason)).*(?:(?:accepts?|allows?|ok|can)"
        "(?:to)?(?:e?mail)?(?:marketing|e?mails?|contact)|consent|opt(?:ed)?in|newsletter|marketing(?:permission|allowed"
        "|status|state|ok)|einwilligung|toestemming|nieuwsbrief|boletin|zgoda).*"
        "|(?:is|e?mail)?(?:subscribed|marketing|marketable|contactable)",
    ),
    "stock": (  # the first says what is not available, and the last does so only in words
        "(?:is)?(?:discontinued|outstock|soldout|delisted|ausverkauft|descatalogado|agotado|epuise)(?:at|on|date)?",
        f"(?:is|{QUANTITY}|variant|current)?(?:(?:in|en|em)?(?:stock|estoque)|inventory|onhand|availab(?:le|ility)|active"
        f"|(?:lager)?bestand|verfugbar|disponible|existencias|voorraad|giacenza|остаток)(?:{QUANTITY}|level|status|onhand|ac?tual)?",
        f"{ITEM}?(?:status|state|statut|estado|stato)",
    ),
}
YES = _any("true t yes y x 1 ja oui si sim tak evet да")
NO = _any("false f no n 0 nein non nao nee nie hayir нет")
SUBSCRIBED = _any("subscribed opt(?:ed)?in granted given accepted agreed consented confirmed active angemeldet")
ON_SALE = _any(
    "instock lowstock available active published enabled onbackorder preorder verfugbar lieferbar disponible"
)
WITHDRAWN = _any(
    "outstock outofstock soldout discontinued unavailable notavailable inactive archived draft disabled delisted "
    "retired obsolete endlife ausverkauft nichtlieferbar agotado descatalogado esgotado epuise esaurito uitverkocht"
)
CANCELLED = _any(
    "cancell?ed fail(?:ed|ure) void(?:ed)? declined denied rejected trash(?:ed)? storniert abgebrochen fehlgeschlagen "
    "annulee? echouee? cancelad[oa] anulad[oa] rechazad[oa] recusad[oa] annullat[oa] geannuleerd anulowan[eoy] "
    "makulerad iptal(?:edildi)? отмен[её]н"
)
REFUNDED = _any(
    "(?:fully)?refunded returned (?:ruck|zuruck)?erstattet retourniert remboursee? retournee? reembolsad[oa] "
    "devuelt[oa] devolvid[oa] estornad[oa] rimborsat[oa] terugbetaald zwrocon[eoy] aterbetald возврат"
)
PAID = _any("paid bezahlt payee? pagad[oa] pag[oa] pagat[oa] betaald oplacon[eoy] оплачен")
STATES = {  # what the values of a status mean. Whether an order that is waiting counts depends on what it waits for
    state: f"(?:wc|order)?{_any(values)}"
    for state, values in {
        "cancelled": CANCELLED,
        "refunded": REFUNDED,
        "return": f"{REFUND}(?:s|ung|ement|o)? retoure? credit(?:note|memo) gutschrift devolucion devolucao avoir reso",
        "unpaid": "unpaid notpaid (?:pending|awaiting)payment paymentpending checkoutdraft unbezahlt impayee?",
        "waiting": "pending onhold paymentreview ausstehend enattente pendiente pendente inattesa",
        "browsing": "(?:page|product)?view(?:ed)? click(?:ed)? impression .*(?:cart|basket|wishlist)",
        "sale": f"{PAID} partially.+ purchased? buy bought sale sold order(?:ed)? transaction payment charge captured "
        "complet(?:e|ed|ado|ada|ato) succe(?:ss|ssful|eded) approved authori[sz]ed confirmed settled invoiced done ok "
        "(?:un|not)?(?:fulfilled|shipped) delivered dispatched intransit processing processed inpro(?:cess|gress) "
        "closed resolved finished archiv.+ abiert[oa] abgeschlossen versendet geliefert livree? expediee? terminee? "
        "entregad[oa] entregue enviad[oa] aprovad[oa] concluid[oa] spedito verzonden",
    }.items()
}
PAYMENT_STATES = {"expired": "cancelled", "overdue": "unpaid"}  # what means so only of a payment
FLAGS = {  # the headings under which yes and no give a state
    state: f"(?:is|was|order|line)?{pattern}(?:flag|status)?"
    for state, pattern in {"cancelled": CANCELLED, "refunded": f"(?:{REFUNDED}|{REFUND})", "unpaid": PAID}.items()
}
ROW_TYPE = f"(?:{ORDER}|line|row|record|document|sales?)?(?:type?|tipo|art)|(?:event|action|behavio|interaction).*"
OF_PAYMENT = ".*(?:payment|financial|zahl|paiement|pago|pagamento|betaal|platnos|оплат).*"
OF_DELIVERY = ".*(?:fulfil|ship|deliver|versand|liefer|livraison|envio|entrega).*"
LIST_PRICE = ".*(?:list|retail|original|regular|catalog|suggested|standard|base|unverbindlich).*"
DESCRIPTIVE = _any(  # words for what a sale was like, as opposed to whether there was one or what it paid
    "method mode channel source medium device platform browser os campaign promo(?:tion)? coupon priority weather "
    "store shop branch outlet till register warehouse territory area zone market filiale tienda loja magasin sucursal "
    "staff employee cashier seller salesperson rep agent manager vendor supplier vendedor verkaufer marital "
    "size colou?r variant flavou?r style unit uom weight height width length groe?sse farbe taille couleur talla cor "
    "years? months? weeks? weekday days? dow hours? season time period quarter age duration position rank index "
    "longitude lat lon lng payment tender carrier courier ship(?:ping|ment)? delivery zahlungsart versandart paiement "
    "pago pagamento metodo forma canal kanal cash card credit debit paypal online web mobile male female small large "
    "latitude member(?:ship)? (?:mon|tues|wednes|thurs|fri|satur|sun)day dine takeaway pickup retail "
    "morning evening north south red blue black"
)
GROUPING = (
    ".*(?:categor|kategor|subclass|commodity|department|warengruppe|famil[lyi]).*"
    f"|(?:{ITEM}|sub)?(?:class|type?|group|line|aisle|genre|style|collection|tipo|grupo|rayon)(?:{NAME}|{TEXT}|{ID})?"
)
TRAIT = _any(
    "age(?:group|band|range)? alter edad idade eta wiek gender sex geschlecht sexe sexo genero sesso plec country land "
    "pays pais paese kraj city stadt ort ville ciudad cidade citta miasto state province region segment "
    "occupation income categor(?:y|ie|ia) kategorie genres? tags? brand year month quarter department location"
)
CONTACT = f".*(?:{MAIL}|phone|telefon[eo]?|password|street|address[12]?|adresse|iban|url)|tel|fax"
PERSONAL = f"{CONTACT}|{NAME}|(?:{USER}|first|last|middle|full|nick|ship|shipping|billing|recipient){NAME}|" + _any(
    f"{FIRST_NAME} {LAST_NAME} .*(?:address|adres|strasse|direccion|endereco|indirizzo|notes?|comments?|remarks?)\\d* "
    "notiz(?:en)? bemerkung(?:en)? notas? commentaires? observac.* .*(?:latitude?|longitude?) lat lon lng"
)
BIRTH = (
    ".*(?:birth|geburt|naissance|nacimiento|nascimento|nascita|geboorte|urodzen|fodelse|рожден|生年|出生).*|dob|born"
)
SURELY_RATING = f"(?:{USER}|review|overall|star)?(?:ratings?|stars|bewertung|valoracion|valutazione|beoordeling)"
SUBJECTS = {
    "user": f"{USER}|people|contact|demograph",
    "item": f"{ITEM}|catalog|inventory|sortiment",
    "main": f"{ORDER}|rating|review|sales|purchase|interaction|event|bewertung|vente|venta|venda",
}
MONTH = _any(
    "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sept?(?:ember)? oct(?:ober)? "
    "nov(?:ember)? dec(?:ember)?"
)
FILLERS = {"of", "the", "de", "del", "du", "do", "da", "di", "d", "l", "la", "des", "della", "dell", "van"}


def words(text: str) -> list[str]:
    """Lower case and without accents: "Nº de Référence (EAN)" gives no, reference."""
    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r"(?<=.)[(\[].*?[)\]]|:(token|float).*", " ", plain)).replace(
        "#", " no "
    )
    return [word for word in re.findall(r"[^\W_]+", spaced.lower().replace("ł", "l")) if word not in FILLERS]


@lru_cache(1 << 15)
def squash(heading: str) -> str:
    return "".join(words(heading[:100]))


def means(heading: str, pattern: str) -> bool:
    return re.fullmatch(pattern, squash(heading)) is not None


@lru_cache(1 << 16)
def rank(heading: str, role: str) -> int | None:
    """How surely the heading names the role, from 0 for the surest."""
    return next((tier for tier, pattern in enumerate(ROLES[role]) if means(heading, pattern)), None)


def suggests(heading: str, *roles: str) -> bool:
    return any(rank(heading, role) is not None for role in roles)


def ranked(headings: list[str], role: str) -> list[str]:
    """The headings that may name the role, the surest first."""
    tiers = {heading: tier for heading in headings if (tier := rank(heading, role)) is not None}
    return sorted(tiers, key=tiers.__getitem__)


def is_known(heading: str) -> bool:
    """Whether it is a heading that says anything here."""
    has_role = suggests(heading, *ROLES.keys() - {"status", "consent", "stock"})
    return has_role or means(heading, f"{ID}|{NAME}|{TRAIT}|status")


def describes(heading: str) -> bool:
    """Whether it speaks of a trait, a time, a place or a manner."""
    return means(heading, GROUPING) or any(re.fullmatch(f"{DESCRIPTIVE}|{TRAIT}", word) for word in words(heading))


def is_flag(heading: str) -> bool:
    """Whether yes and no under it say what became of an order."""
    return any(means(heading, pattern) for pattern in FLAGS.values())


def is_in_cents(heading: str) -> bool:
    word_start = "(?:(?<![a-z])|(?-i:(?=[A-Z][a-z])))"
    return re.search(rf"(?i){word_start}(?:cents|pence|centavos|centimes|paise)\b", heading) is not None


def is_code(heading: str) -> bool:
    """Whether its values label things, even when written in digits."""
    return any(re.fullmatch(f"{ID}|zip|.*(?:code|nummer)|plz|phone|tel|fax|sku|ean|isbn", w) for w in words(heading))


def file_is_about(name: str, subject: str) -> bool:
    """Whether the name of a file or sheet speaks of one of the `SUBJECTS`."""
    return re.search(SUBJECTS[subject], squash(name.rpartition("/")[2])) is not None
