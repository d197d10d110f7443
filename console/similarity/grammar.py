"""Function words, such as "not", "before" and "because", and the role of each in a sentence.

The lists cover English, Spanish, German, French, Russian and Chinese. An underscore joins the words
of a phrase.
"""

from enum import Enum, auto

from console.similarity.stems import fold


class Role(Enum):
    CONTENT = auto()  # Any word that is not listed here.
    NUMBER = auto()
    FILLER = auto()  # Ignored in most comparisons.
    NOT = auto()  # Negates the rest of its clause.
    WITHOUT = auto()  # Reverses the rest of its clause, so "never without" affirms.
    INSTEAD = auto()  # The rejected choice follows.
    PREFER = auto()  # The rejected choice comes after "over" or "to".
    REPLACE = auto()  # The rejected choice comes first, up to "with".
    BEFORE = auto()
    AFTER = auto()
    ASIDE = auto()  # Opens a reason or a condition, which is not the advice itself.
    BREAK = auto()  # Ends a clause.


def words(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


_ROLE_WORDS = {
    Role.FILLER: """
        a an the this that these those it its it's they them their we our us you your i my one's
        is are was were be been being am do does did has have had will would shall should must can
        could may might of in on at to for from by with as into onto via per about over and or also
        all each every some such very just really always please there here which who what where how
        than use uses used using utilize utilise make_sure be_sure ensure remember need_to needs_to
        don't_forget do_not_forget never_forget not_only allowed permitted ok okay fine get gets
        whenever_possible where_possible when_possible if_possible e.g i.e etc
        out_of like within first
        el la los las un una unos unas de del al en con por para y o que se su sus es son esta estan
        ser debe deben debes hay hay_que siempre usa usar uses use utiliza utilizar utilices lo le
        cada todo todos todas como primero permitido puede pueden
        der die das den dem des ein eine einen einem einer eines ist sind wird werden muss mussen
        soll sollen sollte darf durfen kann und oder mit von vom zu zum zur im am auf fur bei beim
        aus als immer bitte man sie wir nutze nutzen benutze benutzen verwende verwenden verwendet
        alle jede jeden jedem jeder zuerst erst erlaubt
        les une du au aux et ou est sont dans sur pour par avec l' d' qu' s' il faut doit
        doivent toujours utilise utilisez utiliser chaque tous toutes ce cette ces d'abord etre
        и или в во на с со к по для из у о от это все всегда нужно надо следует должен должна должны
        можно используй используйте использовать используем сначала каждый
        的 了 是 在 要 应 应该 必须 需要 请 都 和 与 或 把 将 会 也 就 为 用 使用 总是
        始终 一定 可以 先
        时 中 对 一个 务必 允许 不断 不同""",
    Role.NOT: """
        not never no don't dont doesn't didn't can't cannot won't shouldn't mustn't isn't aren't
        wasn't needn't no_longer neither nor avoid avoids avoiding avoided refrain stop_using
        forbidden are_rejected is_rejected prohibited banned discouraged disallowed forbid ban
        ❌ 🚫 ⛔
        nunca jamas ni ningun ninguna evita evitar evite prohibido prohibida
        nicht nie niemals kein keine keinen keinem keiner vermeide vermeiden verboten
        ne n' pas jamais aucun aucune evitez eviter interdit
        не нет никогда нельзя избегай избегайте запрещено
        不 不要 不能 不得 不应 不可 不用 不需要 不必 别 勿 禁止 严禁 避免 无需 没有 从不 切勿""",
    Role.WITHOUT: "without sin ohne sans без",
    Role.INSTEAD: """
        instead_of rather_than in_place_of as_opposed_to in_favor_of en_lugar_de en_vez_de statt
        anstatt anstelle au_lieu_de au_lieu_d' plutot_que plutot_qu' вместо 而不是 而非 代替""",
    Role.PREFER: """
        prefer prefers preferred favor favour choose prioritize prioritise prefiere bevorzuge
        preferez privilegiez""",
    Role.REPLACE: """
        replace replaces swap switch_from migrate_from move_from reemplaza sustituye ersetze
        remplacez замените замени""",
    Role.BEFORE: """
        before prior_to ahead_of then followed_by antes luego vor bevor dann danach avant puis
        ensuite перед до затем потом 再 然后 后 之后 以后""",
    Role.AFTER: "after despues tras nach nachdem apres после 前 之前 以前",
    Role.ASIDE: """
        because since so so_that otherwise or_else if when whenever while unless until except
        vs versus to_avoid to_prevent in_order_to porque ya_que
        para_que para_no si cuando weil damit sonst
        wenn falls um denn parce_que car sinon afin quand потому чтобы иначе если когда
        因为 否则 以免 如果 以便 所以""",
    Role.BREAK: "but however instead pero sino aber sondern mais но а 但 但是 , ; : ( ) — – 、",
}
ROLES = {word: role for role, text in _ROLE_WORDS.items() for word in words(text)}

AUXILIARIES = words("""
    do does did is are was were be will would shall should must can could may might need has have
    to""")
ARTICLES = words("a an the el la los las le les l' der die das den dem")
# Words that negate by themselves. French needs two ("ne pas"), so one more may change nothing.
LONE_NEGATORS = words("not never don't doesn't cannot nicht")
CONJUNCTIONS = words("and or y o und oder et ou и или 和 与 或 , 、 ;")
COMPARATORS = words("< > <= >= ≤ ≥")
PREFERRED_TO = words("over to above sobre gegenuber")
REPLACED_BY = words("with by for to con por durch par на")

# Words that limit advice to a case. "Never merge without a review" and
# "Merge only after a review" agree.
LIMITERS = words("""
    only unless until except without solo salvo sin nur ohne seulement sauf sans
    только без 只 才""")

# The word after one of these is a chosen value ("use npm"). Changing it changes the advice.
VALUE_LEADS = words("""
    use uses using prefer choose with to as is are be in on at via by from into : =
    usa usar utiliza con en es son como nutze verwende benutze mit als ist sind auf im am
    utilisez utilise utiliser avec est sont dans используйте используй используем через в на
    用 使用 为 是""")

# The word after one of these is the subject ("for uploads"). Changing it makes another lesson.
SUBJECT_LEADS = words("for of when if about para de del fur von bei pour du для при 对")

# A number after one of these names a thing and does not measure it.
LABELS = words("""
    step phase stage level tier part section chapter option rule item example case day week sprint
    layer gate priority figure table issue ticket lesson note task pr test measure
    improvement scenario feature finding requirement question line row paso
    fase schritt etape шаг""")

# The verbs among `VALUE_LEADS`, which most surely introduce a choice.
CHOOSING_VERBS = words("""
    use uses using prefer choose usa usar utiliza nutze verwende benutze utilisez utilise
    используйте используй используем 用 使用""")

# Fillers that change the meaning when one side replaces the other.
CONTRASTS = (
    (words("must always shall"), words("may can might")),
    (words("all every each"), words("some")),
    (words("and"), words("or")),
    (words("to into"), words("from")),
)
