"""English nouns with their regular plurals, as examples of rewriting that need no download."""

import re

from engines.fsm.model.kinds import TRANSDUCER
from engines.fsm.model.traces import Trace, Traces

_NOUNS = """
    factory city day box church cat dish fly key bus house month toy baby fox watch river glass story boy brush table
    party apple army arch arrow ash axle bag ball banana band bank basket bath bay beach bean bed bee bell bench berry
    bicycle bird blanket boat body bone bonus book boss bottle branch bridge bubble bucket bunch bush butterfly buzz
    cable cake camera campus candle canyon cap car castle chain chair cherry chimney circus class cliff climax clock
    cloud club coach coat coin colony comedy convoy copy cottage couch country cow crab crash cross crystal cup cycle
    cylinder daisy delay desk diary dog donkey door dream dress drum duck duty dynasty eagle ear egg enemy engine essay
    eye fairy family farm fax ferry field finch flag flash flower forest frog galaxy game garden gas gate goat graph guy
    gym hammer hat highway hill hobby holiday horse hymn idea inch island jacket jar jelly journey joy judge kettle
    kidney king kiss kite lady lake lamp layer lemon lens letter library lily lion lizard loss lunch lynx map marsh mask
    match melody memory mirror mix monkey moon moth myth nail needle nest night ocean onion orange owl oyster page path
    peach pen pencil penny photo piano picnic pig pillow planet plate player pony prefix prize puppy puzzle pyramid
    queen question rabbit radio radish ray reflex road robot room rope ruby sandwich school sea shadow ship shoe sketch
    sky snake sock sofa song speech spoon spy star stone street study style suffix sun survey symbol system tax taxi
    teacher tent theory ticket tiger topic torch tower town train tray tree trolley truth turkey type umbrella uncle
    valley van village violin virus voice voyage wall waltz wave way wheel window wish witch word yard year zebra zoo
    byway eyelash skyway bypass hyphen rhythm yacht sphinx topaz fizz zone success accident session fancy agency embassy
    fantasy frenzy galley proxy trophy monarchy sac arc disc menu emu alibi ski guru cameo
    cheetah pharaoh hurrah rajah sleigh cough
"""


def plural(noun: str) -> str:
    """The rule that a learner is to find."""
    if re.search("(s|x|z|ch|sh)$", noun):
        return noun + "es"
    return noun[:-1] + "ies" if re.search("[^aeiou]y$", noun) else noun + "s"


def plurals() -> Traces:
    """Each noun and its plural, letter by letter."""
    return Traces(tuple(Trace(tuple(noun), tuple(plural(noun))) for noun in _NOUNS.split()), kind=TRANSDUCER)
