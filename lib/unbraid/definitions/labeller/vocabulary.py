"""The roles by short names, and the closed sets of words that the rules look for."""

from unbraid.definitions.roles import ROLES

(
    OUTSIDE,
    SUPERTYPE,
    QUALITY,
    EVENT,
    LOCATION,
    TIME,
    ORIGIN,
    MODIFIER,
    PURPOSE,
    FACT,
    DETERMINER,
    ACCESSORY,
    PARTICLE,
) = ROLES


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ARTICLES = _set("a an the")
CONJUNCTIONS = _set("and or but nor and/or")
JOINERS = CONJUNCTIONS | {","}
RELATIVES = _set("that which who whom whose where when whereby wherein")
PREPOSITIONS = _set(
    "aboard about above across after against along alongside among amongst around as at atop "
    "before behind below beneath beside between beyond by despite during except for from in "
    "inside into like near of off on onto outside over per since than through throughout to "
    "toward towards under until upon versus via with within without"
)
SUBORDINATORS = _set("while if because although though unless whether so such")
FUNCTION_WORDS = PREPOSITIONS | RELATIVES | SUBORDINATORS
PRONOUNS = _set("you it he she they we someone somebody something oneself your its their his her")
PRONOUN_HEADS = _set(
    "someone somebody something anyone anybody anything everything everyone one those"
)
AUXILIARIES = _set("is are was were has have had can could may might will would must does do did")
PARTICLES = _set("up down out off away back over in on apart together aside around forth through")

# A stop after one of these is followed by a name more often than by a sentence.
ABBREVIATIONS = _set(
    "St Ste Mt Mts Ft Mr Mrs Ms Dr Jr Sr Prof Rev Fr Gen Col Maj Lt Sgt Capt Adm Gov Sen Pres Hon "
    "Inc Ltd Co Corp Bros Dept Univ No Vol Ph v vs cf esp viz approx incl syn var"
)
SENTENCE_OPENERS = _set("A An The It Its They Their This These He She His Her Also Often Used")

# The parser's relations for a word that modifies a later noun.
MODIFYING = _set("amod compound nmod")

QUANTIFIERS = _set("any one either each some")
AMOUNTS = _set(
    "several various numerous many certain other two three four five six seven eight nine ten "
    "eleven twelve"
)
KINDS = _set("kind kinds type types sort sorts form forms variety varieties species")
COLLECTIONS = KINDS | _set("group class number family genus series set pair range")
PARTS = _set(
    "part parts portion section segment branch piece area region end side layer unit division "
    "period stage point place system method style field strip sheet length mass"
)
TAXA = _set("genus genera family subfamily order suborder class subclass phylum division tribe")

HEDGES = _set(
    "especially esp. usually often typically sometimes particularly generally chiefly mainly "
    "mostly commonly formerly originally specifically frequently normally primarily"
)
DEGREES = _set("very more less most least too quite rather somewhat almost extremely highly")
INESSENTIAL = _set(
    "common showy handsome beautiful attractive popular famous well-known important notable "
    "prominent noted celebrated renowned familiar widespread influential distinguished"
)

# What "the king of Spain" is to Spain is a relation, not an origin.
OFFICES = _set(
    "king queen emperor empress president ruler prince princess duke governor minister leader "
    "founder god goddess saint bishop archbishop chancellor dictator sultan czar pharaoh"
)
AFTER_NOUNS = _set("emeritus emerita galore out aside away")
# Adjectives that follow their noun when this preposition comes next, though most are also nouns.
COMPLEMENTS = {
    **dict.fromkeys(_set("subject equivalent equal willing parallel relative essential"), "to"),
    **dict.fromkeys(_set("present resident expert"), "in"),
    **dict.fromkeys(_set("characteristic typical"), "of"),
    "back": "from",
}
DIMENSIONS = _set("long high wide tall deep thick old square")
POSTPOSED = _set("midway prior halfway next due close opposite adjacent just")

# Participles that take an object, so that they open a clause even before a bare noun.
CLAUSE_PARTICIPLES = _set(
    "having containing consisting comprising including involving resembling lacking using "
    "affording emphasizing producing yielding causing used providing representing "
    "indicating possessing being"
)
# Participles that name a state of the thing rather than an event.
STATES = _set(
    "characterized characterised marked associated related relating pertaining "
    "according skilled belonging "
    "concerned devoted dedicated based rooted trained versed experienced composed involved "
    "suited equipped endowed filled covered shaped derived accompanied distinguished"
)
# Past participles that the tagger takes for nouns.
PASSIVES = _set("ground rung cut set spread cast bound shot wound")
# After these, "for" gives a reason and not a purpose.
REPUTED = _set("known noted remembered famous responsible paid valued")
INTENDED = _set("used designed intended meant employed adapted built serving serves")
# After "to", these tell how an event ends and not what it is for.
RESULTS = _set("form become empty join reach")
# Verbs whose preposition names no place.
TAKE_IN = _set(
    "specialize engage believe result deal trade participate consist involve include classify "
    "interest vest end abound invest dress clothe write express measure take bring"
)
PREPOSITIONAL_VERBS = frozenset(
    [f"{verb} on" for verb in _set("feed prey depend rely base focus act report live subsist")]
    + [f"{verb} at" for verb in _set("look aim direct point")]
    + [f"{verb} off" for verb in _set("give take cut break pay set")]
    + [f"{verb} over" for verb in _set("take preside rule turn")]
)
# "in" or "on" directly before one of these is a set phrase.
IDIOMS = _set("place order addition case part state turn return contact line behalf")
NOT_PLACES = _set("association relations relation relationship way manner form color number")
# Places that WordNet files under another class.
SETTINGS = _set(
    "forest forests woodland woodlands woods soil soils water waters air sky wild environment "
    "environments school schools court church home nature world"
)
# Verbs after which almost any "in", "on" or "near" phrase is a place.
SITUATED = _set(
    "found located situated live lives lived living grow grows grown growing occur occurs "
    "occurring cultivated distributed worn spoken born lying lies naturalized dwelling"
)
PLACE_PREPOSITIONS = _set(
    "in on at near along across throughout around under beneath within inside outside off over "
    "behind among above below"
)
TIME_PREPOSITIONS = _set("in on at from between for throughout around since over")
# WordNet files these under time, but a phrase with them seldom says when.
NOT_TIMES = _set("leaves rate rates speed history life")
TIME_OPENERS = _set("during after before while until when whenever")
COMPASS = _set(
    "north south east west northern southern eastern western central northeastern northwestern "
    "southeastern southwestern northeast northwest southeast southwest"
)
DIVISIONS = _set("state county province district republic territory peninsula valley")
REGIONS = COMPASS | _set(
    "tropical subtropical temperate warm coastal coast coasts waters region regions area areas "
    "hemisphere hemispheres tropics seas ocean oceans mountains island islands parts"
)
