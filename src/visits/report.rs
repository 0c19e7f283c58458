//! The counts as a table for the client: by the hour, by the day, or for each whole event.

use std::collections::BTreeMap;
use std::io;

use jiff::civil::Date;
use strum::IntoEnumIterator;

use super::{Counts, Measure};

/// What one row covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Period {
    #[default]
    Hour,
    Day,
    Event,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReportRow {
    /// For a whole event, its first day.
    pub date: Date,
    /// None for a longer period, and for what the first release counted.
    pub hour: Option<i8>,
    /// The event's name, or empty.
    pub event: String,
    counts: BTreeMap<Measure, u64>,
}

impl ReportRow {
    pub fn count(&self, measure: Measure) -> u64 {
        self.counts.get(&measure).copied().unwrap_or(0)
    }

    /// From the first touch until a visit was kept.
    pub fn mean_visit_s(&self) -> Option<u64> {
        let (seconds, kept) = (self.count(Measure::KeptSeconds), self.count(Measure::Kept));
        (seconds + kept / 2).checked_div(kept).filter(|_| seconds > 0)
    }
}

impl Counts {
    /// In order of time.
    pub fn report(&self, period: Period) -> Vec<ReportRow> {
        let mut rows = BTreeMap::<_, ReportRow>::new();
        for row in self.hourly_rows() {
            let hour = row.hour.filter(|_| period == Period::Hour);
            let key = ((period != Period::Event).then_some(row.date), hour, row.event.clone());
            let sum = rows.entry(key).or_insert(ReportRow {
                hour,
                counts: BTreeMap::new(),
                ..row.clone()
            });
            sum.date = sum.date.min(row.date);
            for (measure, count) in row.counts {
                *sum.counts.entry(measure).or_default() += count;
            }
        }
        let mut rows = Vec::from_iter(rows.into_values());
        rows.sort_by_key(|row| (row.date, row.hour));
        rows
    }

    /// With a row of no hour for each day that has counted more than its hours have.
    fn hourly_rows(&self) -> Vec<ReportRow> {
        let mut rest = BTreeMap::from_iter(self.days.iter().map(|(date, counts)| {
            let counts =
                counts.iter().map(|(counter, count)| (counter.measure(), u64::from(*count)));
            (*date, ReportRow { date: *date, counts: counts.collect(), ..ReportRow::default() })
        }));
        let mut rows = Vec::new();
        for hour in &self.hours {
            let counts = hour.counts.iter().map(|(measure, count)| (*measure, u64::from(*count)));
            let row = ReportRow {
                date: hour.date,
                hour: Some(hour.hour),
                event: hour.event.clone(),
                counts: counts.collect(),
            };
            for (measure, count) in
                rest.get_mut(&hour.date).into_iter().flat_map(|day| &mut day.counts)
            {
                *count = count.saturating_sub(row.count(*measure));
            }
            rows.push(row);
        }
        rows.extend(rest.into_values().filter(|day| day.counts.values().any(|count| *count > 0)));
        rows
    }
}

/// With a row of headings.
pub fn report_csv(rows: &[ReportRow]) -> io::Result<String> {
    let measures = || Measure::iter().filter(|measure| *measure != Measure::KeptSeconds);
    let mut table = csv::Writer::from_writer(Vec::new());
    let headings = ["date", "hour", "event"].into_iter().chain(measures().map(Into::into));
    table.write_record(headings.chain(["mean_visit_s"]))?;
    for row in rows {
        let hour = row.hour.map(|hour| hour.to_string()).unwrap_or_default();
        let counts = measures().map(|measure| row.count(measure).to_string());
        let mean_s = row.mean_visit_s().map(|seconds| seconds.to_string()).unwrap_or_default();
        let cells = [row.date.to_string(), hour, as_text(&row.event)];
        table.write_record(cells.into_iter().chain(counts).chain([mean_s]))?;
    }
    let bytes = table.into_inner().map_err(csv::IntoInnerError::into_error)?;
    String::from_utf8(bytes).map_err(io::Error::other)
}

/// A spreadsheet takes a cell for a formula by its first sign, and some begin a new cell at a semicolon.
/// An apostrophe before the sign keeps it text.
fn as_text(name: &str) -> String {
    let guarded = name.split(';').map(|cell| {
        let is_formula = cell.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        if is_formula { format!("'{cell}") } else { cell.into() }
    });
    Vec::from_iter(guarded).join(";")
}
