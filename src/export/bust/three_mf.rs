//! Writes 3MF, with a colour at each vertex from its Materials and Properties extension.
//!
//! The extension is not marked as required, so a slicer that knows no colour still opens the file.

use std::io::{self, BufWriter, Seek, Write};

use zip::write::SimpleFileOptions;

use super::solid::Solid;
use crate::mesh::colour;

const CONTENT_TYPES: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>
"#;
const RELATIONSHIPS: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="model" Target="/3D/3dmodel.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>
"#;
const MODEL_START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02">
<metadata name="Application">Facebooth</metadata>
<resources>"#;

pub fn write(out: impl Write + Seek, solid: &Solid) -> io::Result<()> {
    let mut archive = zip::ZipWriter::new(out);
    let options = SimpleFileOptions::default();
    for (name, text) in [("[Content_Types].xml", CONTENT_TYPES), ("_rels/.rels", RELATIONSHIPS)] {
        archive.start_file(name, options)?;
        archive.write_all(text.as_bytes())?;
    }
    archive.start_file("3D/3dmodel.model", options)?;
    write_model(BufWriter::new(&mut archive), solid)?;
    archive.finish()?;
    Ok(())
}

fn write_model(mut out: impl Write, solid: &Solid) -> io::Result<()> {
    let srgb =
        solid.colours.iter().map(|linear| colour::srgb_from_linear(linear.unwrap_or_default()));
    let mut palette = Vec::from_iter(srgb.clone());
    palette.sort_unstable();
    palette.dedup();
    let entries =
        Vec::from_iter(srgb.map(|colour| palette.partition_point(|other| *other < colour)));

    writeln!(out, "{MODEL_START}\n<m:colorgroup id=\"1\">")?;
    for [red, green, blue] in palette {
        writeln!(out, r##"<m:color color="#{red:02X}{green:02X}{blue:02X}"/>"##)?;
    }
    writeln!(out, "</m:colorgroup>")?;
    writeln!(
        out,
        r#"<object id="2" name="Bust" type="model" pid="1" pindex="0"><mesh><vertices>"#
    )?;
    for point in &solid.positions {
        writeln!(out, r#"<vertex x="{:.4}" y="{:.4}" z="{:.4}"/>"#, point.x, point.y, point.z)?;
    }
    writeln!(out, "</vertices><triangles>")?;
    for &[a, b, c] in &solid.triangles {
        let [p, q, r] = [a, b, c].map(|vertex| entries[vertex as usize]);
        writeln!(
            out,
            r#"<triangle v1="{a}" v2="{b}" v3="{c}" pid="1" p1="{p}" p2="{q}" p3="{r}"/>"#
        )?;
    }
    writeln!(out, "</triangles></mesh></object>\n</resources>")?;
    writeln!(out, "<build><item objectid=\"2\"/></build>\n</model>")?;
    out.flush()
}
