// Each workgroup reverses its four values through workgroup memory, and scales them.
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @reverse(%data: memref<8xf32>, %gain: f32) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
      %tile = memref.alloc() : memref<4xf32, 3>
      %own = gpu.thread_id x
      %at = gpu.global_id x
      %x = memref.load %data[%at] : memref<8xf32>
      memref.store %x, %tile[%own] : memref<4xf32, 3>
      gpu.barrier
      %last = arith.constant 3 : index
      %other = arith.subi %last, %own : index
      %y = memref.load %tile[%other] : memref<4xf32, 3>
      %scaled = arith.mulf %y, %gain : f32
      memref.store %scaled, %data[%at] : memref<8xf32>
      gpu.return
    }
  }
}
