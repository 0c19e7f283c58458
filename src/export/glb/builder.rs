//! A glTF document with its one binary buffer, and the accessors that lead into it.

use std::io;

use bytemuck::Pod;
use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use gltf::json::accessor::sparse::{self, Sparse};
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type};
use gltf::json::buffer::{Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Buffer, Index, Root};
use serde_json::json;

/// What an accessor can hold.
pub trait Element: Pod {
    const TYPE: Type;
    const COMPONENT: ComponentType;
}

macro_rules! elements {
    ($($rust:ty => $type:ident of $component:ident),+ $(,)?) => {$(
        impl Element for $rust {
            const TYPE: Type = Type::$type;
            const COMPONENT: ComponentType = ComponentType::$component;
        }
    )+};
}

elements! {
    u32 => Scalar of U32,
    f32 => Scalar of F32,
    Vec2 => Vec2 of F32,
    Vec3 => Vec3 of F32,
    Vec4 => Vec4 of F32,
    Quat => Vec4 of F32,
    [f32; 4] => Vec4 of F32,
    [u8; 4] => Vec4 of U8,
    Mat4 => Mat4 of F32,
}

#[derive(Default)]
pub struct GlbBuilder {
    pub root: Root,
    bytes: Vec<u8>,
}

impl GlbBuilder {
    /// Appends values to the buffer.
    pub fn view<T: Pod>(&mut self, values: &[T], target: Option<Target>) -> Index<View> {
        let view = View {
            buffer: Index::new(0),
            byte_length: size_of_val(values).into(),
            byte_offset: Some(self.bytes.len().into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: None,
        };
        self.bytes.extend(bytemuck::cast_slice::<T, u8>(values));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.root.push(view)
    }

    pub fn accessor<T: Element>(
        &mut self,
        values: &[T],
        target: Option<Target>,
    ) -> Index<Accessor> {
        let buffer_view = Some(self.view(values, target));
        self.root.push(Accessor { buffer_view, ..all_zero::<T>(values.len()) })
    }

    /// A vertex attribute.
    pub fn attribute<T: Element>(&mut self, values: &[T]) -> Index<Accessor> {
        self.accessor(values, Some(Target::ArrayBuffer))
    }

    /// Vertex positions, with the bounds that glTF demands of them.
    pub fn positions(&mut self, points: &[Vec3]) -> Index<Accessor> {
        let buffer_view = Some(self.view(points, Some(Target::ArrayBuffer)));
        let accessor = Accessor { buffer_view, ..all_zero::<Vec3>(points.len()) };
        self.root.push(with_bounds(accessor, points.iter().copied()))
    }

    /// The rising times of keyframes, with the bounds that glTF demands of them.
    pub fn times(&mut self, times_s: &[f32]) -> Index<Accessor> {
        let buffer_view = Some(self.view(times_s, None));
        let [min, max] = [times_s.first(), times_s.last()].map(|time_s| Some(json!([time_s])));
        self.root.push(Accessor { buffer_view, min, max, ..all_zero::<f32>(times_s.len()) })
    }

    /// `count` vectors that are zero, but for `values` at the `u32` `indices`. There must be at least one.
    pub fn sparse(
        &mut self,
        count: usize,
        indices: Index<View>,
        values: &[Vec3],
    ) -> Index<Accessor> {
        let sparse = Sparse {
            count: values.len().into(),
            indices: sparse::Indices {
                buffer_view: indices,
                byte_offset: Default::default(),
                component_type: Valid(IndexComponentType(ComponentType::U32)),
                extensions: None,
                extras: None,
            },
            values: sparse::Values {
                buffer_view: self.view(values, None),
                byte_offset: Default::default(),
                extensions: None,
                extras: None,
            },
            extensions: None,
            extras: None,
        };
        let all = values.iter().copied().chain((values.len() < count).then_some(Vec3::ZERO));
        self.root
            .push(with_bounds(Accessor { sparse: Some(sparse), ..all_zero::<Vec3>(count) }, all))
    }

    /// The bytes of the file.
    pub fn finish(mut self) -> io::Result<Vec<u8>> {
        let byte_length = self.bytes.len().into();
        self.root.push(Buffer {
            byte_length,
            name: None,
            uri: None,
            extensions: None,
            extras: None,
        });
        let glb = gltf::Glb {
            // The writer works the length out itself.
            header: gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 },
            json: self.root.to_vec()?.into(),
            bin: Some(self.bytes.into()),
        };
        glb.to_vec().map_err(io::Error::other)
    }
}

fn all_zero<T: Element>(count: usize) -> Accessor {
    Accessor {
        buffer_view: None,
        byte_offset: None,
        count: count.into(),
        component_type: Valid(GenericComponentType(T::COMPONENT)),
        type_: Valid(T::TYPE),
        min: None,
        max: None,
        name: None,
        normalized: false,
        sparse: None,
        extensions: None,
        extras: None,
    }
}

fn with_bounds(accessor: Accessor, points: impl Iterator<Item = Vec3>) -> Accessor {
    let (low, high) =
        points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)));
    Accessor { min: Some(json!(low)), max: Some(json!(high)), ..accessor }
}
