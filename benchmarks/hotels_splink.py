"""Splink on the same feeds: cleaned columns, tight blocking, term frequencies, and training without labels."""

import logging
from pathlib import Path

import duckdb
import splink.comparison_level_library as levels
import splink.comparison_library as comparisons
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

from nightaudit.sandbox.hotel_feeds import PROVIDERS

THRESHOLDS = (0.5, 0.99)

CLEANED = r"""
    create table listings as
    with raw as (
        select *, coalesce(latitude = 0 and longitude = 0, false) as is_nowhere,
            trim(regexp_replace(regexp_replace(lower(name), '\b(the|hotel)\b', '', 'g'), ' +', ' ', 'g')) as plain,
            lower(split_part(city, ' ', 1)) as town
        from read_csv(?, types = {provider_hotel_id: text, postal_code: text, phone: text})
    )
    select row_number() over () as unique_id, provider as source_dataset, provider_hotel_id, town as city, postal_code,
        coalesce(nullif(trim(replace(replace(plain, town, ''), '  ', ' ')), ''), plain) as name,
        nullif(regexp_extract(address, '\d+'), '') as number,
        nullif(regexp_extract(lower(address), '[a-z]+'), '') as street,
        if(is_nowhere, null, latitude) as latitude, if(is_nowhere, null, longitude) as longitude,
        right(regexp_replace(phone, '\D', '', 'g'), 9) as phone
    from raw
"""


def _weighted(column):
    return comparisons.ExactMatch(column).configure(term_frequency_adjustments=True)


def _spelt(column, thresholds):
    return comparisons.JaroWinklerAtThresholds(column, thresholds).configure(term_frequency_adjustments=True)


class Peer:
    """Quick, it blocks tightly and joins whatever is connected.

    Thorough, it blocks more widely and gives each hotel at most one listing of each provider.
    """

    def __init__(self, feeds: Path, thorough: bool):
        self.thorough = thorough
        self.db = duckdb.connect().execute("set enable_progress_bar = false")
        self.db.execute(CLEANED, [str(feeds / "*.csv")])
        place = comparisons.CustomComparison(
            [
                levels.Or(levels.NullLevel("latitude"), levels.NullLevel("longitude")),
                *(levels.DistanceInKMLevel("latitude", "longitude", km) for km in (0.1, 0.3, 2)),
                levels.ElseLevel(),
            ],
            output_column_name="place",
        )
        settings = SettingsCreator(
            link_type="link_only" if thorough else "dedupe_only",
            comparisons=[
                _spelt("name", [0.95, 0.88, 0.7]),
                _spelt("street", [0.9]),
                comparisons.ExactMatch("number"),
                comparisons.ExactMatch("postal_code"),
                _weighted("phone"),
                place,
            ],
            blocking_rules_to_generate_predictions=[
                block_on("name", "city"),
                block_on("street", "number", "city"),
                block_on("postal_code", "substr(name, 1, 4)"),
                block_on("phone", "city"),
                block_on("round(latitude, 2)", "round(longitude, 2)", "substr(name, 1, 4)"),
                *(
                    [block_on("street", "city", "substr(name, 1, 2)"), block_on("postal_code", "number")]
                    if thorough
                    else []
                ),
            ],
            retain_matching_columns=False,
            em_convergence=0.001,
        )
        self.linker = Linker(DuckDBAPI(self.db).register("listings"), settings, log_level=logging.ERROR)
        training = self.linker.training
        training.estimate_probability_two_random_records_match([block_on("name", "street", "city")], recall=0.6)
        training.estimate_u_using_random_sampling(max_pairs=5e6, seed=1)
        for rule in (block_on("street", "number", "city"), block_on("name", "phone", "city")):
            training.estimate_parameters_using_expectation_maximisation(rule, estimate_without_term_frequencies=True)
        self.pairs = self.linker.inference.predict(threshold_match_probability=min(THRESHOLDS))

    def write_clusters(self, threshold, path: Path):
        if self.thorough:
            clusters = self.linker.clustering.cluster_using_single_best_links(self.pairs, list(PROVIDERS), threshold)
        else:
            clusters = self.linker.clustering.cluster_pairwise_predictions_at_threshold(self.pairs, threshold)
        columns = "source_dataset as provider, provider_hotel_id, cluster_id as consolidated_id"
        self.db.sql(f"select {columns} from {clusters.physical_name}").write_parquet(str(path))
