//! Reads FlatBuffers tables by field number, without a generated schema and without `unsafe`.
//!
//! It does not verify a buffer: a field that lies outside it reads as absent.

use bytemuck::Pod;

/// One table in a buffer.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    buffer: &'a [u8],
    start: usize,
}

impl<'a> Table<'a> {
    /// The buffer's root table.
    pub fn root(buffer: &'a [u8]) -> Option<Self> {
        Self { buffer, start: 0 }.table_at(0)
    }

    /// A scalar field, or zero where it is absent.
    pub fn scalar<T: Pod>(self, field: usize) -> T {
        self.scalar_or(field, T::zeroed())
    }

    /// A scalar field, or the schema's `default` where it is absent.
    pub fn scalar_or<T: Pod>(self, field: usize, default: T) -> T {
        self.locate(field).and_then(|at| self.read(at)).unwrap_or(default)
    }

    /// The numbers of the fields that are present.
    pub fn fields(self) -> impl Iterator<Item = usize> {
        let vtable_bytes = self.vtable().and_then(|at| self.read::<u16>(at)).unwrap_or(0);
        (0..usize::from(vtable_bytes) / 2).filter(move |&field| self.locate(field).is_some())
    }

    /// A vector of scalars, empty where it is absent.
    pub fn scalars<T: Pod>(self, field: usize) -> Vec<T> {
        self.elements(field, size_of::<T>()).map_while(|at| self.read(at)).collect()
    }

    /// A field that is a table.
    pub fn table(self, field: usize) -> Option<Self> {
        self.table_at(self.locate(field)?)
    }

    /// A vector of tables, empty where it is absent.
    pub fn tables(self, field: usize) -> Vec<Self> {
        self.elements(field, size_of::<u32>()).map_while(|at| self.table_at(at)).collect()
    }

    fn elements(self, field: usize, stride: usize) -> impl Iterator<Item = usize> {
        let vector = self.locate(field).and_then(|at| self.follow(at));
        let (start, length) =
            vector.and_then(|at| Some((at, self.read::<u32>(at)?))).unwrap_or((0, 0));
        (0..length as usize).map(move |index| start + size_of::<u32>() + index * stride)
    }

    fn vtable(self) -> Option<usize> {
        self.start.checked_add_signed(-(self.read::<i32>(self.start)? as isize))
    }

    fn locate(self, field: usize) -> Option<usize> {
        let vtable = self.vtable()?;
        let slot = 4 + 2 * field;
        if slot >= usize::from(self.read::<u16>(vtable)?) {
            return None;
        }
        let offset = self.read::<u16>(vtable + slot)?;
        (offset != 0).then(|| self.start + usize::from(offset))
    }

    fn table_at(self, at: usize) -> Option<Self> {
        Some(Self { start: self.follow(at)?, ..self })
    }

    fn follow(self, at: usize) -> Option<usize> {
        Some(at + self.read::<u32>(at)? as usize)
    }

    fn read<T: Pod>(self, at: usize) -> Option<T> {
        Some(bytemuck::pod_read_unaligned(self.buffer.get(at..at + size_of::<T>())?))
    }
}
