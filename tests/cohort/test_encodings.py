import numpy as np
import pandas as pd
import pytest

from covdash.cohort.reading import read_table
from covdash.errors import InputError
from tests.cohort.files import check, load

TEXTS = {
    "french": ("Numéro,Âge,Sexe,Créatinine (µmol/L),Évolution", ["Homme", "Femme"], ["Décédé", "Guéri"]),
    "german": ("Nr,Alter,Geschlecht,Größe,Verlauf", ["männlich", "weiblich"], ["verstorben", "überlebt"]),
    "units": ("ID,Temperature (°C),Sex,BMI (kg/m²),Outcome", ["Male", "Female"], ["Died", "Survived"]),
    "punctuation": ("ID,Age,Band,CRP,Hospital", ["50–59", "60–69"], ["St Mary’s", "Guy’s"]),
    "chinese": ("住院号,年龄,性别,白细胞计数,转归", ["男", "女"], ["死亡", "好转"]),
    "japanese": ("症例番号,年齢,性別,白血球数,転帰", ["男性", "女性"], ["死亡", "退院"]),
    "russian": ("Пациент,Возраст,Пол,Лейкоциты,Исход", ["муж", "жен"], ["умер", "выжил"]),
    "turkish": ("Hasta,Yaş,Cinsiyet,Lökosit,Sonuç", ["Erkek", "Kadın"], ["Öldü", "İyileşti"]),
}
LEGACY_CASES = [
    *((language, "cp1252") for language in ("french", "german", "units", "punctuation")),
    ("french", "latin-1"),
    ("chinese", "gbk"),
    ("japanese", "shift_jis"),
    ("russian", "cp1251"),
    ("turkish", "cp1254"),
]


def build_frame(language, row_count):
    header, first_levels, second_levels = TEXTS[language]
    rng = np.random.default_rng(row_count)
    columns = [
        np.arange(row_count),
        rng.integers(20, 95, row_count),
        np.resize(first_levels, row_count),
        rng.lognormal(3, 1, row_count).round(1),
        rng.choice(second_levels, row_count),
    ]
    return pd.DataFrame(dict(zip(header.split(","), columns, strict=True))).astype("str")


def assert_round_trip(frame, data):
    table = read_table(data)
    assert table.columns == tuple(frame)
    assert table.frame.to_numpy().tolist() == frame.to_numpy().tolist()
    return table


@pytest.mark.parametrize("row_count", [4, 200, 20_000])
@pytest.mark.parametrize(("language", "encoding"), LEGACY_CASES)
def test_a_legacy_encoding_is_decoded_with_a_warning(language, encoding, row_count):
    frame = build_frame(language, row_count)
    table = assert_round_trip(frame, frame.to_csv(index=False).encode(encoding))
    assert check(table, "not-unicode").status == "warning"


@pytest.mark.parametrize("row_count", [4, 2_000])
@pytest.mark.parametrize("language", ["units", "chinese", "russian"])
@pytest.mark.parametrize("bom", ["", "\ufeff"], ids=["no BOM", "BOM"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_is_decoded_without_a_warning(encoding, bom, language, row_count):
    frame = build_frame(language, row_count)
    assert not assert_round_trip(frame, (bom + frame.to_csv(index=False)).encode(encoding)).checks


@pytest.mark.parametrize("preceding_row_count", [0, 150, 400_000])
@pytest.mark.parametrize("value", ["≥100", "µ", "é", "37 °C", "–", "男"])
def test_utf8_with_one_non_ascii_value_is_utf8(value, preceding_row_count):
    table = read_table(b"BMI,note\n" + b"25,none\n" * preceding_row_count + f"30,{value}".encode())
    assert table.frame["note"].iloc[-1] == value
    assert not table.checks


def test_censored_values_in_utf8_are_numbers():
    crp = [f"{value}.5" for value in range(30)] + ["≥100"] * 10
    data = pd.DataFrame({"crp": crp, "died": [0, 1] * 20}).to_csv(index=False).encode()
    assert load(data).frame["crp"].iloc[-10:].tolist() == [100] * 10


def test_the_warning_names_the_encoding_and_quotes_decoded_text():
    table = read_table(build_frame("chinese", 20).to_csv(index=False).encode("gbk"))
    assert "GB18030 (Simplified Chinese), which gives “住院号”" in check(table, "not-unicode").evidence


def test_utf8_truncated_inside_a_character_is_rejected():
    with pytest.raises(InputError, match="not text"):
        read_table("id,转归\n1,死亡\n2,好转".encode()[:-1])


def test_a_nul_character_is_rejected_with_its_line():
    with pytest.raises(InputError, match="Line 202 contains a NUL"):
        read_table(b"id,town\n" + b"1,York\n" * 200 + b"2,Ba\0th\n")
