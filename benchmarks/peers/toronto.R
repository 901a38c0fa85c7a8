# Six of the Toronto paper's seven families, with the packages and settings that it names.
suppressMessages({library(glmnet); library(mgcv); library(MASS); library(rpart); library(randomForest)})
quick <- "--quick" %in% commandArgs(TRUE)
set.seed(0)

parts <- c(reading = system.time({
  cases <- read.csv("cases.csv", stringsAsFactors = TRUE)
  cases$episode_date <- as.numeric(as.Date(cases$episode_date) - as.Date("2020-01-01"))
  held <- read.csv("folds.csv")$fold == 0
  train <- cases[!held, ]
  test <- cases[held, ]
})[["elapsed"]])

numbers <- setdiff(names(Filter(is.numeric, cases)), "died")
smooth <- reformulate(c(sprintf("s(%s)", numbers), names(Filter(is.factor, cases))), "died")
families <- list(
  logistic = function() predict(glm(died ~ ., binomial, train), test),
  lasso = function() {
    x <- model.matrix(died ~ .^2, cases)[, -1]
    path <- cv.glmnet(x[!held, ], train$died, family = "binomial", type.measure = "auc",
                      nfolds = if (quick) 3 else 10, lambda.min.ratio = if (quick) 0.05 else 1e-4)
    predict(path, x[held, ], s = "lambda.min")
  },
  gam = function() predict(gam(smooth, binomial, train), test),
  lda = function() predict(lda(died ~ ., train), test)$posterior[, 2],
  tree = function() {
    predict(rpart(factor(died) ~ ., train, minsplit = 30, cp = 0.001, maxdepth = 30), test)[, 2]
  },
  forest = function() {
    predict(randomForest(factor(died) ~ ., train, ntree = if (quick) 50 else 1000), test, type = "prob")[, 2]
  }
)

auroc <- c()
died <- test$died == 1
for (name in names(families)) {
  parts[name] <- system.time(risk <- families[[name]]())[["elapsed"]]
  auroc[name] <- (mean(rank(risk)[died]) - (sum(died) + 1) / 2) / sum(!died)
}
object <- function(values) paste0("{", paste(sprintf('"%s": %.6f', names(values), values), collapse = ", "), "}")
cat(sprintf('{"parts": %s, "auroc": %s}', object(parts), object(auroc)), file = "result.json")
