"""The standard methods that a regressor is compared with."""

from engines.scores import ErrorBaseline, ErrorComparison, misses_of
from engines.tables.amounts import AmountData
from engines.tables.dataset import tree_inputs

FOREST, LINEAR = "random forest", "linear model"
_TREES = 100
_MOST_ROWS_PER_TREE = 5000  # so that the forest takes seconds on any table
_BYTES_PER_NODE = 72
_BYTES_PER_INPUT = 40  # as it is gathered, filled in, scaled and solved


def regression_baselines(data: AmountData) -> ErrorComparison:
    """scikit-learn's random forest and ridge regression, on the numbers themselves and on one-hot categories."""
    rows_per_tree = min(len(data.train), _MOST_ROWS_PER_TREE)

    def fit() -> tuple[ErrorBaseline, ...]:
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.ensemble import RandomForestRegressor
        from sklearn.impute import SimpleImputer
        from sklearn.linear_model import Ridge
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        train, test = (
            tree_inputs(data.thresholds, rows.table, slice(None)).astype(float) for rows in (data.train, data.test)
        )
        models = {
            FOREST: RandomForestRegressor(_TREES, max_samples=rows_per_tree, random_state=0),
            LINEAR: make_pipeline(
                SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler(), Ridge()
            ),
        }

        def rmse(model: object) -> float:
            in_any_unit = TransformedTargetRegressor(model, transformer=StandardScaler(), check_inverse=False)
            predicted = in_any_unit.fit(train, data.train.amounts).predict(test)
            return misses_of(data.test.amounts, predicted).rmse

        return tuple(ErrorBaseline(name, rmse(model)) for name, model in models.items())

    width = sum(len(column.categories) + 1 for column in data.thresholds.columns)
    inputs = _BYTES_PER_INPUT * (len(data.train) + len(data.test)) * width
    return ErrorComparison(
        lambda: data.derived.get("baselines", fit), inputs + _TREES * 2 * rows_per_tree * _BYTES_PER_NODE
    )
