"""The plots. Each has five stages, and each stage has several ways to be told.

`{slot}` takes the story's own value for that slot, and `[a|b]` takes either wording.
"""

from typing import NamedTuple

# Sentences that may come at any stage of any plot, and tell nothing of either.
ASIDES = (
    "A [newspaper|radio station] in {town} [described|mentioned] these events.",
    "Few people [expected|remember] what happened next.",
    "Accounts of this period [differ|vary] in their details.",
)


class Plot(NamedTuple):
    stages: dict[str, list[str]]
    variants: list[dict[str, str]]  # the slots that go together
    asides: tuple[str, ...] = ASIDES


TRIAL = Plot(
    {
        "crime": [
            "Someone [stole|took|removed] {loot} from a {scene} in {town} [overnight|on {day}].",
            "A [guard|clerk|neighbour] [discovered|noticed|reported] the {crime} at the {scene}.",
            "The owners of the {scene} [lost|missed] {loot} in a [daring|clever] {crime}.",
            "The {crime} [shocked|alarmed|angered] the [staff|customers] of the {scene}.",
        ],
        "arrest": [
            "[Police|Detectives|Officers] [arrested|detained] {name} after a long [search|hunt].",
            "[Detectives|Investigators] [searched|raided] a [flat|garage] and seized {clue}.",
            "[Police|Officers] [questioned|interviewed] the suspect about {clue} for hours.",
            "A tip led [police|investigators] to the suspect, who [fled|hid] with {clue}.",
        ],
        "charge": [
            "Prosecutors [charged|indicted] {name} on [four|five|six] counts of {crime}.",
            "{name} pleaded [guilty|not guilty] at a [brief|crowded] hearing.",
            "A magistrate [refused|granted] bail and [scheduled|postponed] the hearing.",
            "Through a lawyer, {he} [admitted|denied] the charge of {crime}.",
        ],
        "verdict": [
            "A [witness|former partner] testified about {clue} before the jury.",
            "The jury deliberated for [hours|days] and convicted {name} of {crime}.",
            "The defence [argued|insisted] in court that the evidence was [weak|thin].",
            "Jurors [heard|weighed] the evidence and returned a [unanimous|swift] verdict.",
        ],
        "sentence": [
            "The judge sentenced {name} to [five|seven|ten] years in [prison|jail].",
            "The judge [fined|rebuked] {him} and ordered [compensation|repayment] for the {scene}.",
            "{name} appealed against the prison term, but a higher court [upheld|reduced] it.",
            "{He} served the term in a [remote|county] prison and later won parole.",
        ],
    },
    [
        {"crime": "burglary", "scene": "museum", "loot": "paintings", "clue": "a crowbar"},
        {"crime": "fraud", "scene": "charity", "loot": "donations", "clue": "forged ledgers"},
        {"crime": "robbery", "scene": "bank", "loot": "cash", "clue": "a mask"},
    ],
)

CAREER = Plot(
    {
        "childhood": [
            "{name} was born in {town}, the [youngest|eldest] child of a [baker|nurse|farmer].",
            "{He} grew up in a [small|poor|large] family and [loved|adored] {field} as a child.",
            "{His} [mother|father|uncle] gave {him} a {tool} for a birthday.",
            "{His} parents raised {him} in a [village|suburb] near {town}.",
        ],
        "schooling": [
            "{He} studied {field} at the {school} under a [strict|patient] teacher.",
            "{name} [attended|entered] the {school} on a scholarship.",
            "As a student {he} [practised|trained] with the {tool} every [morning|evening].",
            "{He} graduated from the {school} with a [diploma|degree] in {field}.",
        ],
        "debut": [
            "{name} joined a [young|local] {team} and signed a first contract.",
            "{He} [moved|travelled] to the capital, where an agent [hired|recruited] {him}.",
            "{He} [released|produced] a debut {work} with the {team}.",
            "{He} [struggled|worked] as an apprentice with the {team} for a season.",
        ],
        "fame": [
            "{His} next {work} won a [national|major] [prize|award].",
            "Critics [praised|celebrated] the {work}, and {name} became famous.",
            "{He} toured [abroad|the world] and [led|directed] the {team} to great success.",
            "{He} [received|earned] a gold medal for {field} at an international festival.",
        ],
        "later life": [
            "{name} retired to the [coast|countryside] and wrote a memoir.",
            "In old age {he} [taught|mentored] pupils and founded a trust for {field}.",
            "{He} died [peacefully|at home] after a [short|long] illness.",
            "{He} was buried in {town}, where a statue [honours|commemorates] {him}.",
        ],
    },
    [
        {
            "field": "music",
            "tool": "violin",
            "school": "conservatory",
            "team": "orchestra",
            "work": "album",
        },
        {
            "field": "cinema",
            "tool": "camera",
            "school": "academy",
            "team": "studio",
            "work": "film",
        },
        {
            "field": "physics",
            "tool": "telescope",
            "school": "university",
            "team": "laboratory",
            "work": "theory",
        },
    ],
)

DISASTER = Plot(
    {
        "warning": [
            "[Forecasters|Scientists] warned that a {hazard} [threatened|could reach] {town}.",
            "Instruments [recorded|detected] {sign} early on {day}.",
            "Officials issued an alert and [urged|advised] residents to prepare.",
            "Experts [monitored|watched] {sign} and predicted a [severe|dangerous] {hazard}.",
        ],
        "impact": [
            "The {hazard} [struck|hit] {town} shortly before [dawn|midnight].",
            "It [destroyed|wrecked] [dozens|hundreds] of houses and left {debris} everywhere.",
            "A [bridge|tower] collapsed, and {debris} [blocked|covered] the roads.",
            "The {hazard} [killed|injured] [nine|twelve|thirty] people and cut power lines.",
        ],
        "rescue": [
            "[Firefighters|Soldiers|Crews] rescued survivors trapped by {debris}.",
            "[Helicopters|Ambulances] evacuated the wounded to a hospital.",
            "Rescuers [searched|dug] through {debris} with [dogs|shovels] all night.",
            "Doctors treated survivors whom crews had [pulled|carried] from {debris}.",
        ],
        "relief": [
            "Volunteers [distributed|delivered] [food|blankets|medicine] to the shelters.",
            "Aid agencies [donated|sent] tents for families that the {hazard} left homeless.",
            "The government declared an emergency and [pledged|promised] aid.",
            "Homeless families slept in shelters and queued for [supplies|meals].",
        ],
        "rebuilding": [
            "Engineers [rebuilt|repaired] the district and installed new {defence}.",
            "Shops reopened, and families returned to {town} [months|a year] later.",
            "An inquiry [recommended|demanded] stronger {defence} against the next {hazard}.",
            "The council unveiled a memorial and [funded|approved] the reconstruction.",
        ],
    },
    [
        {"hazard": "flood", "sign": "heavy rain", "debris": "mud", "defence": "levees"},
        {"hazard": "quake", "sign": "tremors", "debris": "rubble", "defence": "foundations"},
        {"hazard": "wildfire", "sign": "dry winds", "debris": "ash", "defence": "firebreaks"},
    ],
)

PLOTS = {"trial": TRIAL, "career": CAREER, "disaster": DISASTER}
