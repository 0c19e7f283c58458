//! A glTF document with its one binary buffer, and the accessors that lead into it.

use std::io;

use gltf::json::accessor::sparse::{self, Sparse};
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type};
use gltf::json::buffer::{Stride, Target, View};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Buffer, Index, Root};
use serde_json::{Value, json};

/// How numbers are stored. A signed normalised integer spans -1 to 1, and an unsigned one 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Float,
    Snorm16,
    Unorm16,
    Snorm8,
    Unorm8,
    Uint8,
}

impl Storage {
    fn component(self) -> ComponentType {
        match self {
            Self::Float => ComponentType::F32,
            Self::Snorm16 => ComponentType::I16,
            Self::Unorm16 => ComponentType::U16,
            Self::Snorm8 => ComponentType::I8,
            Self::Unorm8 | Self::Uint8 => ComponentType::U8,
        }
    }

    /// The number that the file holds for a value.
    fn stored(self, value: f32) -> f32 {
        let (least, steps) = match self {
            Self::Float | Self::Uint8 => return value,
            Self::Snorm16 => (-1.0, f32::from(i16::MAX)),
            Self::Unorm16 => (0.0, f32::from(u16::MAX)),
            Self::Snorm8 => (-1.0, f32::from(i8::MAX)),
            Self::Unorm8 => (0.0, f32::from(u8::MAX)),
        };
        (value.clamp(least, 1.0) * steps).round()
    }

    /// Each element is padded to `stride` bytes.
    fn bytes<const N: usize>(self, elements: &[[f32; N]], stride: usize) -> Vec<u8> {
        let size = self.component().size();
        let mut bytes = vec![0; elements.len() * stride];
        for (slot, element) in bytes.chunks_mut(stride).zip(elements) {
            for (slot, value) in slot.chunks_mut(size).zip(element) {
                let stored = self.stored(*value);
                let bits =
                    if self == Self::Float { stored.to_bits() } else { stored as i32 as u32 };
                slot.copy_from_slice(&bits.to_le_bytes()[..size]);
            }
        }
        bytes
    }
}

#[derive(Default)]
pub struct GlbBuilder {
    pub root: Root,
    bytes: Vec<u8>,
}

impl GlbBuilder {
    /// Appends bytes to the buffer.
    pub fn view(&mut self, bytes: &[u8]) -> Index<View> {
        let view = View {
            buffer: Index::new(0),
            byte_length: bytes.len().into(),
            byte_offset: Some(self.bytes.len().into()),
            byte_stride: None,
            name: None,
            target: None,
            extensions: None,
            extras: None,
        };
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.root.push(view)
    }

    /// Anything but the data of a mesh.
    pub fn accessor<const N: usize>(
        &mut self,
        elements: &[[f32; N]],
        storage: Storage,
    ) -> Index<Accessor> {
        let buffer_view = Some(self.packed(elements, storage));
        self.root.push(Accessor { buffer_view, ..all_zero::<N>(elements.len(), storage) })
    }

    /// A vertex attribute. glTF aligns each of its elements to four bytes.
    pub fn attribute<const N: usize>(
        &mut self,
        elements: impl Iterator<Item = [f32; N]>,
        storage: Storage,
    ) -> Index<Accessor> {
        let elements = Vec::from_iter(elements);
        let size = N * storage.component().size();
        let stride = size.next_multiple_of(4);
        let index = self.view(&storage.bytes(&elements, stride));
        let view = &mut self.root.buffer_views[index.value()];
        view.target = Some(Valid(Target::ArrayBuffer));
        view.byte_stride = (stride != size).then_some(Stride(stride));
        let accessor = all_zero::<N>(elements.len(), storage);
        self.root.push(Accessor { buffer_view: Some(index), ..accessor })
    }

    /// Vertex positions, with the bounds that glTF demands of them.
    pub fn positions(&mut self, points: &[[f32; 3]], storage: Storage) -> Index<Accessor> {
        let accessor = self.attribute(points.iter().copied(), storage);
        self.set_bounds(accessor, points.iter(), storage)
    }

    /// The rising times of keyframes, with the bounds that glTF demands of them.
    pub fn times(&mut self, times_s: &[f32]) -> Index<Accessor> {
        let times_s = times_s.as_chunks::<1>().0;
        let accessor = self.accessor(times_s, Storage::Float);
        self.set_bounds(accessor, times_s.iter(), Storage::Float)
    }

    /// The corners of the triangles of a mesh that has this many `vertices`.
    pub fn triangles(&mut self, triangles: &[[u32; 3]], vertices: usize) -> Index<Accessor> {
        let (view, component) = self.indices(triangles.as_flattened(), vertices);
        self.root.buffer_views[view.value()].target = Some(Valid(Target::ElementArrayBuffer));
        self.root.push(Accessor {
            buffer_view: Some(view),
            component_type: Valid(GenericComponentType(component)),
            ..all_zero::<1>(3 * triangles.len(), Storage::Float)
        })
    }

    /// Where the values of a sparse accessor of `count` elements go. They must rise.
    pub fn sparse_indices(&mut self, indices: &[u32], count: usize) -> sparse::Indices {
        let (buffer_view, component) = self.indices(indices, count);
        sparse::Indices {
            buffer_view,
            byte_offset: Default::default(),
            component_type: Valid(IndexComponentType(component)),
            extensions: None,
            extras: None,
        }
    }

    /// `count` vectors that are zero, but for `values` at the `indices`. There must be at least one.
    pub fn sparse(
        &mut self,
        count: usize,
        indices: sparse::Indices,
        values: &[[f32; 3]],
        storage: Storage,
    ) -> Index<Accessor> {
        let sparse = Some(Sparse {
            count: values.len().into(),
            indices,
            values: sparse::Values {
                buffer_view: self.packed(values, storage),
                byte_offset: Default::default(),
                extensions: None,
                extras: None,
            },
            extensions: None,
            extras: None,
        });
        let accessor = self.root.push(Accessor { sparse, ..all_zero::<3>(count, storage) });
        let all = values.iter().chain((values.len() < count).then_some(&[0.0; 3]));
        self.set_bounds(accessor, all, storage)
    }

    /// Lists an extension as used, once.
    pub fn uses(&mut self, extension: &str) {
        if !self.root.extensions_used.iter().any(|used| used == extension) {
            self.root.extensions_used.push(extension.into());
        }
    }

    /// Adds an extension to the root of the document.
    pub fn extend(&mut self, extension: &str, content: Value) {
        self.uses(extension);
        self.root.extensions.get_or_insert_default().others.insert(extension.into(), content);
    }

    /// The bytes of the file.
    pub fn finish(mut self) -> io::Result<Vec<u8>> {
        self.root.asset.generator = Some("Facebooth".into());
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

    fn packed<const N: usize>(&mut self, elements: &[[f32; N]], storage: Storage) -> Index<View> {
        self.view(&storage.bytes(elements, N * storage.component().size()))
    }

    /// Indices into `count` things, in the smallest type. Its largest value is not allowed.
    fn indices(&mut self, indices: &[u32], count: usize) -> (Index<View>, ComponentType) {
        let component = if count <= 0xffff { ComponentType::U16 } else { ComponentType::U32 };
        let bytes = |index: &u32| index.to_le_bytes().into_iter().take(component.size());
        (self.view(&Vec::from_iter(indices.iter().flat_map(bytes))), component)
    }

    /// Bounds are of the stored numbers, also where those are normalised.
    fn set_bounds<'a, const N: usize>(
        &mut self,
        index: Index<Accessor>,
        elements: impl Iterator<Item = &'a [f32; N]> + Clone,
        storage: Storage,
    ) -> Index<Accessor> {
        let bound = |pick: fn(f32, f32) -> f32| {
            let of_axis = |axis: usize| {
                let extreme = elements.clone().map(|element| element[axis]).reduce(pick);
                let stored = storage.stored(extreme.unwrap_or(0.0));
                if storage == Storage::Float { json!(stored) } else { json!(stored as i32) }
            };
            Some(Value::from_iter((0..N).map(of_axis)))
        };
        let accessor = &mut self.root.accessors[index.value()];
        (accessor.min, accessor.max) = (bound(f32::min), bound(f32::max));
        index
    }
}

fn all_zero<const N: usize>(count: usize, storage: Storage) -> Accessor {
    let shape = const {
        match N {
            1 => Type::Scalar,
            2 => Type::Vec2,
            3 => Type::Vec3,
            4 => Type::Vec4,
            16 => Type::Mat4,
            _ => panic!("glTF has no element of this size"),
        }
    };
    Accessor {
        buffer_view: None,
        byte_offset: None,
        count: count.into(),
        component_type: Valid(GenericComponentType(storage.component())),
        type_: Valid(shape),
        min: None,
        max: None,
        name: None,
        normalized: !matches!(storage, Storage::Float | Storage::Uint8),
        sparse: None,
        extensions: None,
        extras: None,
    }
}
