//! Rewrites MediaPipe's TensorFlow Lite networks as ONNX, which `rten` runs.
//!
//! Pictures go from TensorFlow's channels-last order to channels-first throughout, the input
//! included. Outputs keep their original order. The numbers are those of TensorFlow Lite's
//! `schema.fbs`.

use std::collections::HashMap;

use half::f16;

use super::Result;
use super::flatbuffer::Table;
use super::onnx::{Attribute, Graph};

mod op {
    pub const ADD: i32 = 0;
    pub const CONCATENATION: i32 = 2;
    pub const CONV_2D: i32 = 3;
    pub const DEPTHWISE_CONV_2D: i32 = 4;
    pub const DEQUANTIZE: i32 = 6;
    pub const MAX_POOL_2D: i32 = 17;
    pub const RELU: i32 = 19;
    pub const RESHAPE: i32 = 22;
    pub const PAD: i32 = 34;
    pub const PRELU: i32 = 54;
}

mod field {
    pub const MODEL_OPERATOR_CODES: usize = 1;
    pub const MODEL_SUBGRAPHS: usize = 2;
    pub const MODEL_BUFFERS: usize = 4;
    pub const GRAPH_TENSORS: usize = 0;
    pub const GRAPH_OPERATORS: usize = 3;
    /// Of a subgraph and of an operator alike.
    pub const INPUTS: usize = 1;
    pub const OUTPUTS: usize = 2;
    pub const OPERATOR_CODE_INDEX: usize = 0;
    pub const OPERATOR_OPTIONS: usize = 4;
    pub const CODE_BUILTIN: usize = 0;
    pub const TENSOR_SHAPE: usize = 0;
    pub const TENSOR_BUFFER: usize = 2;
    pub const BUFFER_DATA: usize = 0;
    pub const CONCATENATION_AXIS: usize = 0;
    /// Of the convolutions' and the pool's options alike.
    pub const WINDOW_STRIDE_W: usize = 1;
    pub const WINDOW_STRIDE_H: usize = 2;
    pub const POOL_WIDTH: usize = 3;
    pub const POOL_HEIGHT: usize = 4;
}

pub fn onnx_from_tflite(tflite: &[u8]) -> Result<Vec<u8>> {
    let model = Table::root(tflite).ok_or("it is not a FlatBuffer")?;
    let source = *model.tables(field::MODEL_SUBGRAPHS).first().ok_or("it has no graph")?;
    let codes = model.tables(field::MODEL_OPERATOR_CODES);
    let mut rewriter = Rewriter {
        tensors: source.tables(field::GRAPH_TENSORS),
        buffers: model.tables(field::MODEL_BUFFERS),
        graph: Graph::default(),
        names: HashMap::new(),
        weights: HashMap::new(),
    };
    for input in source.scalars(field::INPUTS) {
        rewriter.names.insert(input, rewriter.graph.input());
    }
    for operator in source.tables(field::GRAPH_OPERATORS) {
        let code = codes[operator.scalar::<u32>(field::OPERATOR_CODE_INDEX) as usize];
        rewriter.rewrite(code.scalar::<i8>(field::CODE_BUILTIN).into(), operator)?;
    }
    for output in source.scalars(field::OUTPUTS) {
        rewriter.graph.output(rewriter.names[&output].clone());
    }
    Ok(rewriter.graph.into_model())
}

struct Rewriter<'a> {
    tensors: Vec<Table<'a>>,
    buffers: Vec<Table<'a>>,
    graph: Graph,
    /// The ONNX name of each computed tensor.
    names: HashMap<u32, String>,
    /// Weights, widened from their stored half floats.
    weights: HashMap<u32, Vec<f32>>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, code: i32, operator: Table) -> Result<()> {
        let inputs: Vec<u32> = operator.scalars(field::INPUTS);
        let output: u32 = operator.scalars(field::OUTPUTS)[0];
        let options = operator.table(field::OPERATOR_OPTIONS);
        let option = |field| options.map_or(0, |options| i64::from(options.scalar::<i32>(field)));
        let strides = [option(field::WINDOW_STRIDE_H), option(field::WINDOW_STRIDE_W)];
        let mut operands: Vec<String> =
            inputs.iter().filter_map(|input| self.names.get(input).cloned()).collect();

        let (op_type, attributes) = match code {
            op::DEQUANTIZE => {
                let halves = self.constant::<u16>(inputs[0]).into_iter();
                self.weights
                    .insert(output, halves.map(|bits| f16::from_bits(bits).into()).collect());
                return Ok(());
            }
            op::ADD => ("Add", vec![]),
            op::RELU => ("Relu", vec![]),
            op::PRELU => {
                let slopes = &self.weights[&inputs[1]];
                operands.push(self.graph.floats(&[slopes.len() as i64, 1, 1], slopes));
                ("PRelu", vec![])
            }
            op::CONV_2D | op::DEPTHWISE_CONV_2D => {
                let [filters, height, width, channels] = self.shape(inputs[1])[..] else {
                    return Err("a kernel is not four-dimensional".into());
                };
                let (dims, groups) = match code {
                    op::CONV_2D => ([filters, channels, height, width], 1),
                    _ => ([channels, 1, height, width], channels),
                };
                let kernel = channels_first(&self.weights[&inputs[1]], height * width, channels);
                operands.push(self.graph.floats(&dims, &kernel));
                operands.push(self.graph.floats(&dims[..1], &self.weights[&inputs[2]]));
                let mut attributes = self.window(inputs[0], output, [height, width], strides);
                attributes.push(Attribute::integer("group", groups));
                ("Conv", attributes)
            }
            op::MAX_POOL_2D => {
                let size = [option(field::POOL_HEIGHT), option(field::POOL_WIDTH)];
                ("MaxPool", self.window(inputs[0], output, size, strides))
            }
            op::PAD => {
                let pads = self.constant::<i32>(inputs[1]);
                let starts_then_ends = [0, 6, 2, 4, 1, 7, 3, 5].map(|i| i64::from(pads[i]));
                operands.push(self.graph.integers(&starts_then_ends));
                ("Pad", vec![])
            }
            op::RESHAPE => {
                let channels_last = vec![Attribute::integers("perm", &[0, 2, 3, 1])];
                let picture = self.graph.node("Transpose", operands, channels_last);
                operands = vec![picture, self.graph.integers(&self.shape(output))];
                ("Reshape", vec![])
            }
            op::CONCATENATION => {
                ("Concat", vec![Attribute::integer("axis", option(field::CONCATENATION_AXIS))])
            }
            _ => return Err(format!("operator {code} is not supported").into()),
        };
        self.names.insert(output, self.graph.node(op_type, operands, attributes));
        Ok(())
    }

    /// A sliding window, padded as TensorFlow pads it: any odd pixel goes at the end.
    fn window(&self, input: u32, output: u32, size: [i64; 2], strides: [i64; 2]) -> Vec<Attribute> {
        let (input, output) = (self.shape(input), self.shape(output));
        let [y, x] =
            [0, 1].map(|i| ((output[i + 1] - 1) * strides[i] + size[i] - input[i + 1]).max(0));
        vec![
            Attribute::integers("kernel_shape", &size),
            Attribute::integers("strides", &strides),
            Attribute::integers("pads", &[y / 2, x / 2, y - y / 2, x - x / 2]),
        ]
    }

    fn shape(&self, tensor: u32) -> Vec<i64> {
        let shape = self.tensors[tensor as usize].scalars::<i32>(field::TENSOR_SHAPE);
        shape.into_iter().map(i64::from).collect()
    }

    fn constant<T: bytemuck::Pod>(&self, tensor: u32) -> Vec<T> {
        let buffer: u32 = self.tensors[tensor as usize].scalar(field::TENSOR_BUFFER);
        let bytes: Vec<u8> = self.buffers[buffer as usize].scalars(field::BUFFER_DATA);
        bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }
}

fn channels_first(filters: &[f32], pixels: i64, channels: i64) -> Vec<f32> {
    let (pixels, channels) = (pixels as usize, channels as usize);
    (filters.chunks(pixels * channels))
        .flat_map(|filter| (0..channels).flat_map(|c| filter[c..].iter().step_by(channels)))
        .copied()
        .collect()
}
