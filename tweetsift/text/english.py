"""What the cleaner knows of English."""

# Function words only: scikit-learn's list would also drop "fire". The last lines hold what is
# left of contractions once their apostrophes have gone.
STOP_WORDS = frozenset(
    """
    a an the this that these those each both all any some few more most other such same own no
    i me my myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    what which who whom when where why how here there then now once again further
    am is are was were be been being have has had having do does did doing can will should
    and but if or nor because as until while than so not only too very just
    of at by for with about against between into through during before after above below
    to from up down in out on off over under
    s t d m ll re ve don isn aren wasn weren hasn haven hadn doesn didn couldn shouldn wouldn
    im ive youre youve hes shes theyre thats dont isnt arent wasnt werent hasnt havent hadnt
    doesnt didnt cant wont couldnt shouldnt wouldnt
    """.split()  # noqa: SIM905
)

CONTRACTIONS = [
    (r"(?i)\b(w)on['’]t\b", r"\1ill not"),
    (r"(?i)\b(can)['’]t\b", r"\1 not"),
    (r"(?i)\b(sha)n['’]t\b", r"\1ll not"),
    (r"(?i)\bain['’]t\b", "is not"),
    (r"(?i)\b(let)['’]s\b", r"\1 us"),
    # After any other word, 's is as likely to be a possessive.
    (r"(?i)\b(it|he|she|that|there|here|what|who|where|how)['’]s\b", r"\1 is"),
    (r"(?i)\Bn['’]t\b", " not"),
    (r"(?i)\b['’]re\b", " are"),
    (r"(?i)\b['’]ve\b", " have"),
    (r"(?i)\b['’]ll\b", " will"),
    (r"(?i)\b['’]d\b", " would"),
    (r"(?i)\b['’]m\b", " am"),
]
