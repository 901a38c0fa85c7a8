import numpy as np
import pytest
from scipy.interpolate import BSpline

from covdash.trajectory.splines import spline_coefficients

NA = np.nan


def curve(coefficients):
    return BSpline(np.pad(np.linspace(0, 1, 4), 3, mode="edge"), coefficients, 3)(np.linspace(0, 1, 7))


# mgcv 1.8-41 supplies its own basis and penalty, and each point is really left out and the spline refitted:
#   f <- function(y) { d <- na.omit(data.frame(x = 0:6 / 6, y)); k <- list(x = -3:6 / 3)
#     s <- smoothCon(s(x, bs = "bs", k = 6, m = c(3, 2)), d, knots = k, scale.penalty = FALSE)[[1]]
#     fit <- function(i, p) solve(crossprod(s$X[i, ]) + p * s$S[[1]], crossprod(s$X[i, ], d$y[i]))
#     p <- 10^seq(-6, 2, 0.5)
#     cv <- sapply(p, function(p)
#       sum(sapply(seq_along(d$y), function(i) (d$y[i] - s$X[i, ] %*% fit(-i, p))^2)))
#     PredictMat(s, data.frame(x = 0:6 / 6)) %*% fit(TRUE, p[which.min(cv)]) }
@pytest.mark.parametrize(
    ("values", "from_r"),
    [
        (
            [96, 95, 93, 90, 91, 94, 97],
            [96.0128158, 95.0681465, 92.6360949, 90.5332125, 90.7040111, 94.0303333, 97.0153859],
        ),
        (
            [12, NA, 80, 150, NA, 170, 120],
            [10.3105029, 48.0404806, 91.9776270, 140.0470800, 169.9624696, 162.0852343, 127.5795557],
        ),
        (
            [NA, NA, 37.2, 38.9, 38.1, 39.4, 39.0],
            [36.8799342, 37.2899611, 37.6999866, 38.1100064, 38.5200142, 38.9300060, 39.3399868],
        ),
    ],
)
def test_fits_match_mgcv(values, from_r):
    np.testing.assert_allclose(curve(spline_coefficients(np.array([values], float))[0]), from_r, atol=1e-6)


def test_a_line_stays_a_line_and_four_days_are_too_few():
    fitted = spline_coefficients(np.array([[1, 2, NA, 4, 5, NA, 7], [5.1] * 7, [1, 2, 3, 4, NA, NA, NA]]))
    np.testing.assert_allclose(curve(fitted[0]), np.arange(1, 8), atol=1e-7)
    assert (fitted[1] == 5.1).all()
    assert np.isnan(fitted[2]).all()
