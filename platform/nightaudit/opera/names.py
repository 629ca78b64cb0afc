"""The raw tables, and the checks that a sync reports on."""

RESERVATIONS = "etl_gp_raw_opera.reservations"
RATES = "etl_gp_raw_opera.daily_rates"
PROFILES = "etl_gp_raw_opera.guest_profiles"
TABLES = (RESERVATIONS, RATES, PROFILES)

FETCH_CHECKS = {RATES: "rates_were_fetched", PROFILES: "profiles_were_fetched"}
DRIFT_CHECKS = {
    RESERVATIONS: "reservation_fields_are_known",
    RATES: "rate_fields_are_known",
    PROFILES: "profile_fields_are_known",
}
