"""`python -m covdash.samples` rebuilds sample_data/ and then models/."""

from covdash.bundle import BUNDLE
from covdash.samples.demo import write_models
from covdash.samples.simulate import write_samples

write_samples(BUNDLE / "sample_data")
write_models(BUNDLE / "models")
