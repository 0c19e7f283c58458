//! Reads the subset of TensorFlow Lite that MediaPipe's face networks use.
//!
//! Any field that could change what a network computes is either returned or refused, including
//! fields that are newer than this reader. Names and field numbers are those of TensorFlow Lite's
//! `schema.fbs`.

use super::Result;
use super::flatbuffer::Table;

const FILE_IDENTIFIER: &[u8] = b"TFL3";
const SCHEMA_VERSION: u32 = 3;
const CUSTOM_OPERATOR: i32 = 32;

/// A model's only subgraph.
pub struct Subgraph<'a> {
    /// The indices of the input tensors.
    pub inputs: Vec<i32>,
    /// The indices of the output tensors.
    pub outputs: Vec<i32>,
    operators: Vec<Table<'a>>,
    operator_codes: Vec<Table<'a>>,
    tensors: Vec<Table<'a>>,
    buffers: Vec<Table<'a>>,
}

/// The supported builtin operators.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::FromRepr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[repr(i32)]
pub enum Builtin {
    Add = 0,
    Concatenation = 2,
    #[strum(to_string = "CONV_2D")]
    Conv2d = 3,
    #[strum(to_string = "DEPTHWISE_CONV_2D")]
    DepthwiseConv2d = 4,
    Dequantize = 6,
    #[strum(to_string = "MAX_POOL_2D")]
    MaxPool2d = 17,
    Relu = 19,
    Reshape = 22,
    Pad = 34,
    Prelu = 54,
}

/// One operator, whose options are all supported.
pub struct Operator<'a> {
    pub builtin: Builtin,
    /// Tensor indices.
    pub inputs: Vec<i32>,
    pub outputs: Vec<i32>,
    options: Option<Table<'a>>,
}

/// The supported types of a tensor's elements.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum TensorType {
    Float32 = 0,
    Float16 = 1,
    Int32 = 2,
}

/// A dense tensor that is not quantised.
pub struct Tensor {
    pub shape: Vec<i64>,
    /// The elements of a constant. It is empty if the network computes the tensor.
    pub data: Vec<u8>,
}

/// One field of an options table: its name, its type and the values that are supported.
type OptionField = (&'static str, Encoding, Supported);

#[derive(Clone, Copy)]
enum Encoding {
    Byte,
    Int { default: i32 },
}

#[derive(Clone, Copy)]
enum Supported {
    Only(i32),
    /// The converter reads it, or it has no effect on a network of floats.
    Any,
}

impl Builtin {
    /// The tag of this operator's table in the `BuiltinOptions` union, and its fields in order.
    fn options_schema(self) -> (u8, Vec<OptionField>) {
        let byte = |name| (name, Encoding::Byte, Supported::Any);
        let int = |name| (name, Encoding::Int { default: 0 }, Supported::Any);
        let unset = |name| (name, Encoding::Byte, Supported::Only(0));
        let one = |name, default| (name, Encoding::Int { default }, Supported::Only(1));
        let window = [byte("padding"), int("stride_w"), int("stride_h")];
        let windowed = |rest: &[OptionField]| [&window, rest].concat();
        let activation = unset("fused_activation_function");
        let [dilation_w, dilation_h] = [one("dilation_w_factor", 1), one("dilation_h_factor", 1)];
        match self {
            Self::Conv2d => {
                (1, windowed(&[activation, dilation_w, dilation_h, unset("quantized_bias_type")]))
            }
            Self::DepthwiseConv2d => {
                (2, windowed(&[one("depth_multiplier", 0), activation, dilation_w, dilation_h]))
            }
            Self::MaxPool2d => {
                (5, windowed(&[int("filter_width"), int("filter_height"), activation]))
            }
            Self::Concatenation => (10, vec![int("axis"), activation]),
            Self::Add => (11, vec![activation, byte("pot_scale_int16")]),
            // The output tensor's shape says the same.
            Self::Reshape => (17, vec![int("new_shape")]),
            Self::Pad => (22, vec![]),
            Self::Dequantize => (38, vec![]),
            Self::Relu | Self::Prelu => (0, vec![]),
        }
    }
}

impl<'a> Subgraph<'a> {
    /// Reads a `.tflite` file.
    pub fn read(file: &'a [u8]) -> Result<Self> {
        const VERSION: usize = 0;
        const OPERATOR_CODES: usize = 1;
        const SUBGRAPHS: usize = 2;
        const BUFFERS: usize = 4;
        const TENSORS: usize = 0;
        const OPERATORS: usize = 3;

        let model = Table::root(file).filter(|_| file.get(4..8) == Some(FILE_IDENTIFIER));
        let model = model.ok_or("it is not a TensorFlow Lite model")?;
        let version: u32 = model.scalar(VERSION);
        if version != SCHEMA_VERSION {
            return unsupported(format!("schema version {version}"));
        }
        // The other known fields of a model and of a subgraph are names and metadata.
        refuse_fields_from(8, model, "the model")?;
        let subgraphs = model.tables(SUBGRAPHS);
        let [subgraph] = subgraphs[..] else {
            return unsupported(format!("a model with {} subgraphs", subgraphs.len()));
        };
        refuse_fields_from(5, subgraph, "the subgraph")?;
        let [inputs, outputs] = inputs_and_outputs(subgraph);
        Ok(Self {
            inputs,
            outputs,
            operators: subgraph.tables(OPERATORS),
            operator_codes: model.tables(OPERATOR_CODES),
            tensors: subgraph.tables(TENSORS),
            buffers: model.tables(BUFFERS),
        })
    }

    /// Calls `visit` with each operator in turn. Any error is prefixed with that operator's name.
    pub fn visit_operators(&self, mut visit: impl FnMut(&Operator) -> Result<()>) -> Result<()> {
        for (index, &table) in self.operators.iter().enumerate() {
            let builtin =
                self.builtin_of(table).map_err(|error| format!("operator {index}: {error}"))?;
            Operator::read(builtin, table)
                .and_then(|operator| visit(&operator))
                .map_err(|error| format!("operator {index} ({builtin}): {error}"))?;
        }
        Ok(())
    }

    /// Reads a tensor, whose elements must be of the `expected` type.
    pub fn tensor(&self, index: i32, expected: TensorType) -> Result<Tensor> {
        const SHAPE: usize = 0;
        const TYPE: usize = 1;
        const BUFFER: usize = 2;
        const QUANTIZATION: usize = 4;
        const IS_VARIABLE: usize = 5;
        const SPARSITY: usize = 6;
        const SHAPE_SIGNATURE: usize = 7;
        const BUFFER_DATA: usize = 0;

        let name = format!("tensor {index}");
        let tensor = usize::try_from(index).ok().and_then(|index| self.tensors.get(index));
        let tensor = *tensor.ok_or_else(|| format!("there is no {name}"))?;
        let element_type: i8 = tensor.scalar(TYPE);
        if element_type != expected as i8 {
            return Err(format!("{name} has type {element_type}, and must be {expected}").into());
        }
        let shape = Vec::from_iter(tensor.scalars::<i32>(SHAPE).into_iter().map(i64::from));
        let features = [
            // Exporters write an empty table for a tensor that is not quantised.
            ("quantization", tensor.table(QUANTIZATION).is_some_and(|q| q.fields().count() > 0)),
            ("is_variable", tensor.scalar::<u8>(IS_VARIABLE) != 0),
            ("sparsity", tensor.table(SPARSITY).is_some()),
            ("a dynamic shape_signature", tensor.scalars::<i32>(SHAPE_SIGNATURE).contains(&-1)),
            ("an empty shape", shape.iter().any(|&length| length < 1)),
        ];
        if let Some((feature, _)) = features.iter().find(|(_, is_used)| *is_used) {
            return unsupported(format!("{feature} of {name}"));
        }
        // Field 8 is `has_rank`, which only tells a scalar from a tensor of unknown shape.
        refuse_fields_from(9, tensor, &name)?;

        let buffer = self.buffers.get(tensor.scalar::<u32>(BUFFER) as usize);
        let buffer = *buffer.ok_or_else(|| format!("{name} has no buffer"))?;
        // The later fields point to data that is stored outside the FlatBuffer.
        refuse_fields_from(1, buffer, &format!("the buffer of {name}"))?;
        Ok(Tensor { shape, data: buffer.scalars(BUFFER_DATA) })
    }

    fn builtin_of(&self, operator: Table) -> Result<Builtin> {
        const OPCODE_INDEX: usize = 0;
        const DEPRECATED_BUILTIN_CODE: usize = 0;
        const CUSTOM_CODE: usize = 1;
        const BUILTIN_CODE: usize = 3;

        let code = self.operator_codes.get(operator.scalar::<u32>(OPCODE_INDEX) as usize);
        let code = *code.ok_or("it has no operator code")?;
        // Field 2 is the operator's version. It only announces options and types, which are checked.
        refuse_fields_from(4, code, "its operator code")?;
        // Old files have only the narrow field, and in new files it stops at 127.
        let narrow = i32::from(code.scalar::<i8>(DEPRECATED_BUILTIN_CODE));
        let number = narrow.max(code.scalar(BUILTIN_CODE));
        match Builtin::from_repr(number) {
            Some(builtin) => Ok(builtin),
            None if number == CUSTOM_OPERATOR => {
                let name: Vec<u8> = code.scalars(CUSTOM_CODE);
                unsupported(format!("the custom operator `{}`", String::from_utf8_lossy(&name)))
            }
            None => unsupported(format!("builtin operator {number}")),
        }
    }
}

impl<'a> Operator<'a> {
    fn read(builtin: Builtin, table: Table<'a>) -> Result<Self> {
        const OPTIONS_TYPE: usize = 3;
        const OPTIONS: usize = 4;

        // The later fields hold custom options, mutable inputs and intermediate tensors.
        refuse_fields_from(5, table, "the operator")?;
        let (expected_type, fields) = builtin.options_schema();
        let options = table.table(OPTIONS);
        if let Some(options) = options {
            let options_type: u8 = table.scalar(OPTIONS_TYPE);
            if options_type != expected_type {
                return unsupported(format!("builtin_options_type = {options_type}"));
            }
            refuse_fields_from(fields.len(), options, "its options")?;
        }
        let [inputs, outputs] = inputs_and_outputs(table);
        let operator = Self { builtin, inputs, outputs, options };
        for (name, _, supported) in fields {
            let value = operator.option(name);
            if matches!(supported, Supported::Only(only) if value != i64::from(only)) {
                return unsupported(format!("{name} = {value}"));
            }
        }
        Ok(operator)
    }

    /// The value of an option, by its name in the schema.
    ///
    /// # Panics
    /// If this kind of operator has no such option.
    pub fn option(&self, name: &str) -> i64 {
        let (_, fields) = self.builtin.options_schema();
        let field = fields.iter().position(|(own, ..)| *own == name).expect("a known option");
        match fields[field].1 {
            Encoding::Byte => self.options.map_or(0, |options| options.scalar::<i8>(field)).into(),
            Encoding::Int { default } => {
                self.options.map_or(default, |options| options.scalar_or(field, default)).into()
            }
        }
    }
}

/// The error for a feature that is valid in TensorFlow Lite, but cannot be converted.
pub fn unsupported<T>(feature: impl std::fmt::Display) -> Result<T> {
    Err(format!("{feature} is not supported").into())
}

/// Subgraphs and operators keep these two lists in the same fields.
fn inputs_and_outputs(table: Table) -> [Vec<i32>; 2] {
    [1, 2].map(|field| table.scalars(field))
}

fn refuse_fields_from(first_unread: usize, table: Table, owner: &str) -> Result<()> {
    match table.fields().find(|&field| field >= first_unread) {
        Some(field) => unsupported(format!("field {field} of {owner}")),
        None => Ok(()),
    }
}
