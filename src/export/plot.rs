//! A picture of how mocap texturing came to its result.

use std::ops::Range;

use image::buffer::ConvertBuffer;
use image::{RgbImage, RgbaImage};
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf32;
use plotters::prelude::*;

use super::ExportError;
use crate::motion::{Skeleton, TexturingTrace};

const SIZE: (u32, u32) = (1400, 1500);
const FONT: &str = "sans-serif";
const UNITS: &str = "(degrees over seconds)";
const INK: RGBColor = RGBColor(30, 70, 150);
const CHOSEN: RGBColor = RGBColor(215, 70, 20);
const FAINT: RGBColor = RGBColor(185, 190, 200);

type Area<'a> = DrawingArea<BitMapBackend<'a>, Shift>;
type Chart<'a, 'b> =
    ChartContext<'a, BitMapBackend<'b>, Cartesian2d<RangedCoordf32, RangedCoordf32>>;

pub fn plot(trace: &TexturingTrace, skeleton: &Skeleton) -> Result<RgbaImage, ExportError> {
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| ExportError::Plot("its font cannot be read".into()))?;
    let TexturingTrace { frame_s, lead, bands_deg, mocap_band_deg, .. } = trace;
    let lead = format!("{}.{}", skeleton.joints[lead.0].name, ["x", "y", "z"][lead.1]);
    let seconds = |values: &[f32]| 0.0..values.len() as f32 * frame_s;

    let mut picture = RgbImage::from_pixel(SIZE.0, SIZE.1, image::Rgb([255; 3]));
    let page = BitMapBackend::with_buffer(&mut picture, SIZE).into_drawing_area();
    let (curves, path) = page.split_vertically(SIZE.1 * 3 / 5);
    let rows = curves.split_evenly((bands_deg.len() + 2, 1));
    let curve =
        |row: usize, title: &str, values: &[f32], cuts_s: &[f32]| -> Result<(), ExportError> {
            let most = values.iter().fold(0.1, |most, value| value.abs().max(most));
            let mut chart = chart(&rows[row], title, seconds(values), -most..most)?;
            chart.draw_series(
                cuts_s.iter().map(|&at| PathElement::new([(at, -most), (at, most)], CHOSEN)),
            )?;
            let points =
                values.iter().enumerate().map(|(frame, value)| (frame as f32 * frame_s, *value));
            chart.draw_series(LineSeries::new(points, INK.stroke_width(2)))?;
            Ok(())
        };
    for (row, band) in bands_deg.iter().enumerate() {
        let (title, cuts_s) = match row + 1 {
            number if row == trace.cut_band => {
                (format!("band {number}, cut into fragments"), &trace.sketch_cuts_s[..])
            }
            number if number == bands_deg.len() => ("all lower bands".into(), &[][..]),
            number => (format!("band {number}"), &[][..]),
        };
        curve(row, &format!("Sketch, {lead}: {title} {UNITS}"), band, cuts_s)?;
    }
    let title = format!("Mocap, {lead}: band {}, cut into fragments {UNITS}", trace.cut_band + 1);
    curve(bands_deg.len(), &title, mocap_band_deg, &trace.mocap_cuts_s)?;

    let title = "Confidence in the unkeyed joints (share over seconds of sketch)";
    let points = trace.confidence.iter().enumerate().map(|(i, share)| (i as f32 * frame_s, *share));
    chart(&rows[bands_deg.len() + 1], title, seconds(&trace.confidence), -0.05..1.05)?
        .draw_series(LineSeries::new(points, INK.stroke_width(2)))?;

    let title =
        "The matches, and in bold the chosen path (seconds of mocap over seconds of sketch)";
    let mut chart = chart(&path, title, seconds(&bands_deg[0]), seconds(mocap_band_deg))?;
    chart.draw_series(trace.matches.iter().map(|ends| PathElement::new(*ends, FAINT)))?;
    chart.draw_series(
        trace.path.iter().map(|ends| PathElement::new(*ends, CHOSEN.stroke_width(4))),
    )?;
    drop(chart);
    drop((page, curves, path, rows));
    Ok(picture.convert())
}

fn chart<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
    x: Range<f32>,
    y: Range<f32>,
) -> Result<Chart<'a, 'b>, ExportError> {
    let mut builder = ChartBuilder::on(area);
    builder.caption(title, (FONT, 20)).margin(8).x_label_area_size(24).y_label_area_size(56);
    let mut chart = builder.build_cartesian_2d(x, y)?;
    chart.configure_mesh().disable_mesh().y_labels(4).label_style((FONT, 16)).draw()?;
    Ok(chart)
}

impl<E: std::error::Error + Send + Sync> From<DrawingAreaErrorKind<E>> for ExportError {
    fn from(error: DrawingAreaErrorKind<E>) -> Self {
        Self::Plot(error.to_string())
    }
}
