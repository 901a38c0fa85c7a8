"""What a column's name says about when its values become known."""

import re

from covdash.cohort.catalogue import recognise
from covdash.cohort.outcomes import DEATH_NAME
from covdash.cohort.words import named

_TIME_UNIT = r"time|hours?|hrs|days?|weeks?|months?|mos?|years?|yrs?"
_FOLLOW_UP = (
    r"(survival|surv|follow ?up|fu|fup|os|pfs|dfs|rfs|efs|dss|event|censor\w*"
    rf"|observation|obs) ?({_TIME_UNIT})"
    rf"|({_TIME_UNIT}|length|duration) (of )?(survival|survived|follow ?up|followed|fu|observation|at risk)"
    rf"|({_TIME_UNIT}) (to|until) (event|last|end|discharge|outcome|censor\w*|relapse|recurrence|progression)"
    r"|(disease|relapse|progression|event|recurrence|metastasis) free|overall survival|person (time|years)"
    r"|^(time|days|months|survival|surv|follow ?up|os|pfs|dfs|rfs|efs|tte|exit|t?stop|[drp] ?time|lenfol)$"
    rf"|^time (in )?({_TIME_UNIT})$|^(end|discharge) (hour|day|time)s?$|last (contact|seen|visit|follow ?up)"
    r"|age at (last|exit|end|censor\w*|discharge)|seguimiento|seguimento|suivi|随访时间|生存时间"
)
_WHOLE_STAY = (
    r"[hs]?los|icu ?los|length of (\w+ ){0,2}stay|lengthofstay|stay (length|duration|days)"
    r"|(duration|days|time) (of|in|on) (\w+ ){0,2}(stay|hospital\w*|icu|itu"
    r"|intensive|ward|ventilat\w+|admission)"
    r"|(icu|itu|hospital\w*|hosp|inpatient|bed|ventilat\w+|vent) (days|hours|duration|free|stay)"
    r"|discharge\w*|re ?admitted|re ?admission .+|follow ?up|estancia|verweildauer|s[ée]jour|degenza"
    r"|perman[êe]ncia|住院天数|住院时长"
)
_HOSPITAL_USE = (
    r"icu|itu|uci|uti|intensive care|intub[ae]\w+|hosp yn|ventilat\w+|imv|ecmo"
    r"|hospitali[sz](ed|ation|ado)|in hospital"
)
_LATER_EVENT = (
    rf"{_HOSPITAL_USE}|complications?|palliative|hospice|cpr|dnr|dnacpr|tracheo[s]?tomy"
    r"|re ?admi\w+|^((covid|disease|illness|clinical|final|max) (19 )?)?severity"
    r"|relapsed?|recur(rence|red)?|progression|progressed"
)
_LATER_VALUE = (
    r"peak|worst|nadir|during (the )?(stay|admission|hospital\w*)|post ?op\w*|dnr ?day"
    r"|charges|tot(al)? ?(m?cst|costs?)"
    r"|day ?([2-9]|[1-9]\d+)|(week|month) ?[1-9]\d*|(7|14|28|30|60|90|180) ?(d|days?)"
)
_STAY_SUMMARY = r"max|maximum|min|minimum|highest|lowest|final|last"
_BASELINE = r"baseline|initial|(at|on) (admission|presentation|arrival|diagnosis|entry|enrol\w+)"
_ALREADY_KNOWN = (
    rf"{_BASELINE}|prior|previous|prev|pre|before|history|hx|past|preceding"
    r"|last (\d+|year|month|week)|smok\w+"
    r"|alcohol|drink\w*|drank|married|pregnan\w+|vaccin\w+|symptoms?|onset"
    r"|(vaginal|nasal|eye|ear|wound) discharge"
)
_BASELINE_DETAIL = r"(icu|itu|unit|stay) type|type of (icu|itu)|source|with(out)? (\w+ )?complications?"
_DURATION = (
    r"\w*time|time(?!s\b)\w+|days|weeks|months|duration|interval|tiempo|tempo|d[ií]as|meses|dauer|tage|monate|dur[ée]e|jours"
    r"|giorni|mesi|\w*时间|\w*天数"
)
_AGE = (
    r"age|ageyears|agegroup|agegrp|edad|idade|alter|[âa]ge|et[àa]|leeftijd|wiek"
    r"|ya[şs]|возраст|年龄|年齡|年齢|나이"
)
_SEX = r"sex|gender|male|female|sexo|sexe|sesso|geschlecht|geslacht|пол|性别|性別"
_CLINICAL_SCORE = (
    r"(apache|saps|sofa|qsofa|news|mews|curb|psi|4c|isaric|charlson|elixhauser|meld|asa|oasis)\w*"
)


def is_age_name(name: str) -> bool:
    """Age at the prediction time, not at death or at the end of follow-up."""
    return named(name, _AGE) and not named(name, f"{DEATH_NAME}|{_FOLLOW_UP}")


def is_sex_name(name: str) -> bool:
    return named(name, _SEX)


def strip_baseline_words(name: str) -> str:
    """`SpO2 on admission` becomes a name that the catalogue knows."""
    pattern = (
        r"(?i)(?<![^\W_])((at|on)[ _])?(admission|presentation|arrival|baseline|initial|first|adm)(?![^\W_])"
    )
    return re.sub(pattern, " ", name).strip(" _")


def is_baseline_measurement(name: str) -> bool:
    """Whether the column is age, a vital sign, a laboratory test or a clinical score."""
    return (
        is_age_name(name) or named(name, _CLINICAL_SCORE) or recognise(strip_baseline_words(name)) is not None
    )


def is_follow_up_time(name: str) -> bool:
    if named(name, rf"(to|until) (discharge|outcome|{DEATH_NAME})"):
        return True
    return named(name, _FOLLOW_UP) and not named(name, _ALREADY_KNOWN)


def is_whole_stay_name(name: str) -> bool:
    """A length of stay, a discharge, or "ever in ICU"."""
    if named(name, f"{_ALREADY_KNOWN}|stay type"):
        return False
    return named(name, _WHOLE_STAY) or (named(name, "ever|currently") and named(name, _LATER_EVENT))


def is_count_name(name: str) -> bool:
    return named(name, r"n|num|number|count|times|visits|admissions|episodes")


def is_later_event_name(name: str) -> bool:
    """For a column of few values. Intensive care usually follows admission, though not in every cohort."""
    return named(name, _LATER_EVENT) and not named(name, f"{_ALREADY_KNOWN}|{_BASELINE_DETAIL}")


def is_later_value_name(name: str) -> bool:
    return named(name, _LATER_VALUE) and not named(
        name, f"{_ALREADY_KNOWN}|{_CLINICAL_SCORE}|first|flow|pressure"
    )


def is_stay_summary_name(name: str) -> bool:
    """Whether a column with one value for each stay is named like a summary of all its days."""
    words = re.sub(r"\(.*\)|\[.*\]|/ ?min|per[ _]min", " ", name)
    return named(words, _STAY_SUMMARY) and not named(name, _ALREADY_KNOWN)


def is_hospital_use_name(name: str) -> bool:
    return named(name, _HOSPITAL_USE) and not named(name, _WHOLE_STAY)


def is_duration_name(name: str) -> bool:
    """A duration that the name does not place before the prediction time."""
    laboratory_times = r"thrombin|clotting|bleeding|refill|thromboplastin|prothrombin"
    return named(name, _DURATION) and not named(name, f"{_ALREADY_KNOWN}|{laboratory_times}|since")
