// Two gpu.modules. The first has barriers in a loop, and the second none.
#abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>
module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  gpu.module @first {
    gpu.func @scan(%data: memref<16xi32>) kernel attributes {spirv.entry_point_abi = #abi} {
      %tile = memref.alloc() : memref<8xi32, 3>
      %own = gpu.thread_id x
      %at = gpu.global_id x
      %0 = arith.constant 0 : index
      %1 = arith.constant 1 : index
      %3 = arith.constant 3 : index
      %x = memref.load %data[%at] : memref<16xi32>
      %total = scf.for %round = %0 to %3 step %1 iter_args(%sum = %x) -> i32 {
        memref.store %sum, %tile[%own] : memref<8xi32, 3>
        gpu.barrier
        %distance = arith.shli %1, %round : index
        %reaches = arith.cmpi uge, %own, %distance : index
        %next = scf.if %reaches -> i32 {
          %other = arith.subi %own, %distance : index
          %y = memref.load %tile[%other] : memref<8xi32, 3>
          %z = arith.addi %sum, %y : i32
          scf.yield %z : i32
        } else {
          scf.yield %sum : i32
        }
        gpu.barrier
        scf.yield %next : i32
      }
      memref.store %total, %data[%at] : memref<16xi32>
      gpu.return
    }
  }
  gpu.module @second {
    gpu.func @square(%data: memref<8xi32>) kernel attributes {spirv.entry_point_abi = #abi} {
      %at = gpu.global_id x
      %x = memref.load %data[%at] : memref<8xi32>
      %y = arith.muli %x, %x : i32
      memref.store %y, %data[%at] : memref<8xi32>
      gpu.return
    }
  }
}
