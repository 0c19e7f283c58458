//! The client's report.

use jiff::civil::date;

use super::*;

fn cells(data: &Path, period: Period, columns: &[&str]) -> Vec<Vec<String>> {
    let text = report_csv(&Counts::load(data).unwrap().report(period)).unwrap();
    let rows = csv::Reader::from_reader(text.as_bytes()).into_deserialize();
    let rows = rows.map(Result::<std::collections::HashMap<String, String>, _>::unwrap);
    rows.map(|row| columns.iter().map(|column| row[*column].clone()).collect()).collect()
}

#[test]
fn hours_days_and_events_add_up_with_what_the_first_release_counted() {
    let data = tempfile::tempdir().unwrap();
    let data = data.path();
    let released = r#"{"version": 1, "days": {"2026-05-01": {"agreed": 7, "kept": 5}}}"#;
    fs::write(data.join("counts.json"), released).unwrap();
    for (day, hour, event, seconds) in
        [(1, 23, "Fair", 50), (1, 23, "Fair", 61), (2, 0, "Fair", 90), (2, 0, "Gala", 40)]
    {
        let kept = [(Measure::Kept, 1), (Measure::KeptSeconds, seconds)];
        Counts::add(data, date(2026, 5, day).at(hour, 30, 0, 0), Some(event), &kept).unwrap();
    }
    let columns = ["date", "hour", "event", "agreed", "kept", "mean_visit_s"];
    let released = ["2026-05-01", "", "", "7", "5", ""];
    assert_eq!(
        cells(data, Period::Hour, &columns),
        [
            released,
            ["2026-05-01", "23", "Fair", "0", "2", "56"],
            ["2026-05-02", "0", "Fair", "0", "1", "90"],
            ["2026-05-02", "0", "Gala", "0", "1", "40"],
        ]
    );
    assert_eq!(
        cells(data, Period::Event, &columns),
        [
            released,
            ["2026-05-01", "", "Fair", "0", "3", "67"],
            ["2026-05-02", "", "Gala", "0", "1", "40"]
        ]
    );
    assert_eq!(cells(data, Period::Day, &["kept"]).concat(), ["5", "2", "1", "1"]);
    assert_eq!(Counts::load(data).unwrap().on(date(2026, 5, 1))[&Counter::Kept], 7);
}

#[test]
fn name_that_looks_like_a_formula_stays_text() {
    for (name, cell) in [
        ("=HYPERLINK(\"a\", 'b')", "'=HYPERLINK(\"a\", 'b')"),
        ("@home;+1", "'@home;'+1"),
        ("Rock, \"paper\" - <b>", "Rock, \"paper\" - <b>"),
    ] {
        let data = tempfile::tempdir().unwrap();
        Counts::add(
            data.path(),
            date(2026, 5, 1).at(9, 0, 0, 0),
            Some(name),
            &[(Measure::Kept, 1)],
        )
        .unwrap();
        assert_eq!(cells(data.path(), Period::Hour, &["event", "kept"]), [[cell, "1"]]);
    }
}
