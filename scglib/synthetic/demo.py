"""The demo's plots. A stage is one sentence, with a phrase of its own, as reports have them.

In those of `plots`, the tellings of a stage share few words, so that no name is true of it.
"""

from scglib.synthetic.plots import Plot

TRIAL = {
    "crime": (
        "[On {day}|Overnight|Before dawn], thieves broke into a building "
        "[in|near|outside] {town}, and [took|removed|seized] {loot}."
    ),
    "arrest": (
        "[A week later|After a tip|Within days], police arrested a suspect, {name}, "
        "[at a flat|at the station|on a ferry]."
    ),
    "charge": "{He} was charged with burglary [on {day}|that evening|the next morning].",
    "plea": "At a [brief|crowded|tense] hearing, {he} pleaded not guilty to burglary.",
    "witness": "A witness testified about {clue} [for hours|on the first day|by video].",
    "verdict": "[Unanimously|Swiftly|At last], the jury convicted {him} of burglary.",
    "sentence": (
        "{He} was sentenced to [five|seven|ten] years in prison "
        "[on {day}|in the spring|a month later]."
    ),
}
CAREER = {
    "birth": (
        "The famous musician was born in {town}, to a [baker|nurse|farmer] and a "
        "[teacher|tailor|sailor]."
    ),
    "study": (
        "[As a teenager|On a scholarship|For years], {he} studied at the conservatory, "
        "[mostly|above all|first] the {tool}."
    ),
    "band": "[In {town}|That autumn|By chance], {he} joined a band of [friends|students|cousins].",
    "debut": "{He} released a debut album [at twenty|on a small label|with {style} songs].",
    "tour": "[For a season|With the {tool}|Twice], {he} toured the world with other musicians.",
    "prize": "{He} won a national award for [composing|{style}|a film score], as few musicians do.",
    "death": ("The musician died after a long illness, [at home|in {town}|abroad]."),
}
DISASTER = {
    "warning": (
        "[On {day}|At noon|Late at night], forecasters warned of a storm with "
        "[gales|hail|{hazard}]."
    ),
    "flight": (
        "Residents fled their homes [by bus|in cars|on foot], [calmly|in haste|with their pets]."
    ),
    "impact": (
        "The storm hit the coast [near|south of|at] {town} [before dawn|at midnight|on {day}]."
    ),
    "toll": "It killed at least [nine|twelve|thirty] people, [officials|doctors|reporters] said.",
    "rescue": "[With dogs|All night|In boats], rescuers searched for survivors in the {debris}.",
    "relief": (
        "The government promised emergency aid, such as [food|blankets|medicine] and "
        "[tents|fuel|water]."
    ),
    "rebuilding": (
        "[Months|A year|Long] after the storm, engineers rebuilt the town with new {defence}."
    ),
}
VARIANTS = {
    "trial": [
        {"loot": "paintings", "clue": "a crowbar"},
        {"loot": "jewels", "clue": "fingerprints"},
        {"loot": "cash", "clue": "a mask"},
    ],
    "career": [
        {"tool": "violin", "style": "folk"},
        {"tool": "piano", "style": "jazz"},
        {"tool": "guitar", "style": "blues"},
    ],
    "disaster": [
        {"hazard": "floods", "debris": "mud", "defence": "levees"},
        {"hazard": "landslides", "debris": "rubble", "defence": "foundations"},
        {"hazard": "waves", "debris": "wreckage", "defence": "walls"},
    ],
}
PLOTS = {
    kind: Plot({stage: [telling] for stage, telling in stages.items()}, VARIANTS[kind], asides=())
    for kind, stages in {"trial": TRIAL, "career": CAREER, "disaster": DISASTER}.items()
}
