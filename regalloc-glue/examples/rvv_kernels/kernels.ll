; The kernels of kernels.rs, operation for operation, with the LMUL that Opsmith chooses where they leave it open.
; The operands of vsetvli are the request and the codes of SEW and LMUL. 7 is the dynamic rounding mode. In a policy,
; 1 is an agnostic tail and 2 an agnostic mask.

%e8m2 = type <vscale x 16 x i8>
%e8m8 = type <vscale x 64 x i8>
%e16m4 = type <vscale x 16 x i16>
%e32m1 = type <vscale x 2 x i32>
%e32m8 = type <vscale x 16 x i32>
%f32m8 = type <vscale x 16 x float>
%mask16 = type <vscale x 16 x i1>
%mask64 = type <vscale x 64 x i1>
%pixels = type target("riscv.vector.tuple", <vscale x 16 x i8>, 3)

define void @saxpy(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  %factor = load float, ptr %b
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 2, i64 3)
  %x = call %f32m8 @llvm.riscv.vle(%f32m8 poison, ptr %a.at, i64 %vl)
  %y = call %f32m8 @llvm.riscv.vle(%f32m8 poison, ptr %out.at, i64 %vl)
  %z = call %f32m8 @llvm.riscv.vfmacc(%f32m8 %y, float %factor, %f32m8 %x, i64 7, i64 %vl, i64 3)
  call void @llvm.riscv.vse(%f32m8 %z, ptr %out.at, i64 %vl)
  %a.next = getelementptr float, ptr %a.at, i64 %vl
  %out.next = getelementptr float, ptr %out.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @memcpy(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 0, i64 3)
  %x = call %e8m8 @llvm.riscv.vle(%e8m8 poison, ptr %a.at, i64 %vl)
  call void @llvm.riscv.vse(%e8m8 %x, ptr %out.at, i64 %vl)
  %a.next = getelementptr i8, ptr %a.at, i64 %vl
  %out.next = getelementptr i8, ptr %out.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @strlen(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  br label %loop
loop:
  %at = phi ptr [%a, %entry], [%next, %loop]
  %loaded = call {%e8m8, i64} @llvm.riscv.vleff(%e8m8 poison, ptr %at, i64 -1)
  %x = extractvalue {%e8m8, i64} %loaded, 0
  %vl = extractvalue {%e8m8, i64} %loaded, 1
  %zeros = call %mask64 @llvm.riscv.vmseq(%e8m8 %x, i8 0, i64 %vl)
  %first = call i64 @llvm.riscv.vfirst(%mask64 %zeros, i64 %vl)
  %next = getelementptr i8, ptr %at, i64 %vl
  %more = icmp slt i64 %first, 0
  br i1 %more, label %loop, label %done
done:
  %start = ptrtoint ptr %a to i64
  %last = ptrtoint ptr %at to i64
  %passed = sub i64 %last, %start
  %length = add i64 %passed, %first
  store i64 %length, ptr %out
  ret void
}

define void @widening_dot(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %b.at = phi ptr [%b, %entry], [%b.next, %loop]
  %sums = phi %e32m8 [zeroinitializer, %entry], [%sums.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 1, i64 2)
  %x = call %e16m4 @llvm.riscv.vle(%e16m4 poison, ptr %a.at, i64 %vl)
  %y = call %e16m4 @llvm.riscv.vle(%e16m4 poison, ptr %b.at, i64 %vl)
  %sums.next = call %e32m8 @llvm.riscv.vwmacc(%e32m8 %sums, %e16m4 %x, %e16m4 %y, i64 %vl, i64 2)
  %a.next = getelementptr i16, ptr %a.at, i64 %vl
  %b.next = getelementptr i16, ptr %b.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  %zero = call %e32m1 @llvm.riscv.vmv.s.x(%e32m1 poison, i32 0, i64 1)
  %sum = call %e32m1 @llvm.riscv.vredsum(%e32m1 poison, %e32m8 %sums.next, %e32m1 %zero, i64 -1)
  %scalar = call i32 @llvm.riscv.vmv.x.s(%e32m1 %sum)
  store i32 %scalar, ptr %out
  ret void
}

define void @mixed_widths(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  %factor = load float, ptr %b
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 0, i64 1)
  %x = call %e8m2 @llvm.riscv.vle(%e8m2 poison, ptr %a.at, i64 %vl)
  %wide = call %e32m8 @llvm.riscv.vsext(%e32m8 poison, %e8m2 %x, i64 %vl)
  %real = call %f32m8 @llvm.riscv.vfcvt.f.x.v(%f32m8 poison, %e32m8 %wide, i64 7, i64 %vl)
  %scaled = call %f32m8 @llvm.riscv.vfmul(%f32m8 poison, %f32m8 %real, float %factor, i64 7, i64 %vl)
  %y = call %e16m4 @llvm.riscv.vfncvt.rtz.x.f.w(%e16m4 poison, %f32m8 %scaled, i64 %vl)
  call void @llvm.riscv.vse(%e16m4 %y, ptr %out.at, i64 %vl)
  %a.next = getelementptr i8, ptr %a.at, i64 %vl
  %out.next = getelementptr i16, ptr %out.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @masked_update(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 2, i64 3)
  %x = call %e32m8 @llvm.riscv.vle(%e32m8 poison, ptr %a.at, i64 %vl)
  %y = call %e32m8 @llvm.riscv.vle(%e32m8 poison, ptr %out.at, i64 %vl)
  %positive = call %mask16 @llvm.riscv.vmsgt(%e32m8 %x, i32 0, i64 %vl)
  %z = call %e32m8 @llvm.riscv.vadd.mask(%e32m8 %y, %e32m8 %y, %e32m8 %x, %mask16 %positive, i64 %vl, i64 1)
  call void @llvm.riscv.vse(%e32m8 %z, ptr %out.at, i64 %vl)
  %a.next = getelementptr i32, ptr %a.at, i64 %vl
  %out.next = getelementptr i32, ptr %out.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @segment_gray(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 0, i64 1)
  %pixels = call %pixels @llvm.riscv.vlseg3(%pixels poison, ptr %a.at, i64 %vl, i64 3)
  %red = call %e8m2 @llvm.riscv.tuple.extract(%pixels %pixels, i32 0)
  %green = call %e8m2 @llvm.riscv.tuple.extract(%pixels %pixels, i32 1)
  %blue = call %e8m2 @llvm.riscv.tuple.extract(%pixels %pixels, i32 2)
  %one = call %e16m4 @llvm.riscv.vwmulu(%e16m4 poison, %e8m2 %red, i8 77, i64 %vl)
  %two = call %e16m4 @llvm.riscv.vwmaccu(%e16m4 %one, i8 150, %e8m2 %green, i64 %vl, i64 3)
  %three = call %e16m4 @llvm.riscv.vwmaccu(%e16m4 %two, i8 29, %e8m2 %blue, i64 %vl, i64 3)
  %gray = call %e8m2 @llvm.riscv.vnsrl(%e8m2 poison, %e16m4 %three, i64 8, i64 %vl)
  call void @llvm.riscv.vse(%e8m2 %gray, ptr %out.at, i64 %vl)
  %a.next = getelementptr [3 x i8], ptr %a.at, i64 %vl
  %out.next = getelementptr i8, ptr %out.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @two_lengths(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  %half = lshr i64 %n, 1
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %b.left = phi i64 [%half, %entry], [%b.rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %b.at = phi ptr [%b, %entry], [%b.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 2, i64 3)
  %x = call %e32m8 @llvm.riscv.vle(%e32m8 poison, ptr %a.at, i64 %vl)
  %b.vl = call i64 @llvm.riscv.vsetvli(i64 %b.left, i64 2, i64 3)
  %y = call %e32m8 @llvm.riscv.vle(%e32m8 poison, ptr %b.at, i64 %b.vl)
  %z = call %e32m8 @llvm.riscv.vrsub(%e32m8 poison, %e32m8 %y, i32 0, i64 %b.vl)
  call void @llvm.riscv.vse(%e32m8 %z, ptr %b.at, i64 %b.vl)
  call void @llvm.riscv.vse(%e32m8 %x, ptr %out.at, i64 %vl)
  %a.next = getelementptr i32, ptr %a.at, i64 %vl
  %b.next = getelementptr i32, ptr %b.at, i64 %b.vl
  %out.next = getelementptr i32, ptr %out.at, i64 %vl
  %rest = sub i64 %left, %vl
  %b.rest = sub i64 %b.left, %b.vl
  %either = or i64 %rest, %b.rest
  %more = icmp ne i64 %either, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @call_in_loop(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 2, i64 3)
  %x = call %e32m8 @llvm.riscv.vle(%e32m8 poison, ptr %a.at, i64 %vl)
  %step = call i64 %add(i64 %n, i64 1)
  %narrow = trunc i64 %step to i32
  %y = call %e32m8 @llvm.riscv.vadd(%e32m8 poison, %e32m8 %x, i32 %narrow, i64 %vl)
  call void @llvm.riscv.vse(%e32m8 %y, ptr %out.at, i64 %vl)
  %a.next = getelementptr i32, ptr %a.at, i64 %vl
  %out.next = getelementptr i32, ptr %out.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @spills_at_m8(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 2, i64 3)
  %x0 = call %e32m8 @llvm.riscv.vle(%e32m8 poison, ptr %a.at, i64 %vl)
  %x1 = call %e32m8 @llvm.riscv.vmul(%e32m8 poison, %e32m8 %x0, %e32m8 %x0, i64 %vl)
  %x2 = call %e32m8 @llvm.riscv.vmul(%e32m8 poison, %e32m8 %x1, %e32m8 %x0, i64 %vl)
  %x3 = call %e32m8 @llvm.riscv.vmul(%e32m8 poison, %e32m8 %x2, %e32m8 %x0, i64 %vl)
  %x4 = call %e32m8 @llvm.riscv.vmul(%e32m8 poison, %e32m8 %x3, %e32m8 %x0, i64 %vl)
  %y3 = call %e32m8 @llvm.riscv.vxor(%e32m8 poison, %e32m8 %x4, %e32m8 %x3, i64 %vl)
  %y2 = call %e32m8 @llvm.riscv.vadd(%e32m8 poison, %e32m8 %y3, %e32m8 %x2, i64 %vl)
  %y1 = call %e32m8 @llvm.riscv.vxor(%e32m8 poison, %e32m8 %y2, %e32m8 %x1, i64 %vl)
  %y0 = call %e32m8 @llvm.riscv.vadd(%e32m8 poison, %e32m8 %y1, %e32m8 %x0, i64 %vl)
  call void @llvm.riscv.vse(%e32m8 %y0, ptr %out.at, i64 %vl)
  %a.next = getelementptr i32, ptr %a.at, i64 %vl
  %out.next = getelementptr i32, ptr %out.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @full_length_clamp(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 2, i64 3)
  %x = call %e32m8 @llvm.riscv.vle(%e32m8 poison, ptr %a.at, i64 %vl)
  %tripled = mul %e32m8 %x, splat (i32 3)
  %above = call %e32m8 @llvm.smax(%e32m8 %tripled, %e32m8 splat (i32 -1000))
  %y = call %e32m8 @llvm.smin(%e32m8 %above, %e32m8 splat (i32 1000))
  call void @llvm.riscv.vse(%e32m8 %y, ptr %out.at, i64 %vl)
  %a.next = getelementptr i32, ptr %a.at, i64 %vl
  %out.next = getelementptr i32, ptr %out.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @keep_positive(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  br label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 2, i64 3)
  %x = call %e32m8 @llvm.riscv.vle(%e32m8 poison, ptr %a.at, i64 %vl)
  %positive = call %mask16 @llvm.riscv.vmsgt(%e32m8 %x, i32 0, i64 %vl)
  %kept = call %e32m8 @llvm.riscv.vcompress(%e32m8 poison, %e32m8 %x, %mask16 %positive, i64 %vl)
  %count = call i64 @llvm.riscv.vcpop(%mask16 %positive, i64 %vl)
  call void @llvm.riscv.vse(%e32m8 %kept, ptr %out.at, i64 %count)
  %out.next = getelementptr i32, ptr %out.at, i64 %count
  %a.next = getelementptr i32, ptr %a.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @quad_dots(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  %none = icmp eq i64 %n, 0
  br i1 %none, label %done, label %loop
loop:
  %left = phi i64 [%n, %entry], [%rest, %loop]
  %a.at = phi ptr [%a, %entry], [%a.next, %loop]
  %out.at = phi ptr [%out, %entry], [%out.next, %loop]
  %x = call %e32m1 @llvm.riscv.vle(%e32m1 poison, ptr %a.at, i64 4)
  %y = call %e32m1 @llvm.riscv.vle(%e32m1 poison, ptr %b, i64 4)
  %products = call %e32m1 @llvm.riscv.vmul(%e32m1 poison, %e32m1 %x, %e32m1 %y, i64 4)
  %zero = call %e32m1 @llvm.riscv.vmv.s.x(%e32m1 poison, i32 0, i64 1)
  %sum = call %e32m1 @llvm.riscv.vredsum(%e32m1 poison, %e32m1 %products, %e32m1 %zero, i64 4)
  %scalar = call i32 @llvm.riscv.vmv.x.s(%e32m1 %sum)
  store i32 %scalar, ptr %out.at
  %a.next = getelementptr i32, ptr %a.at, i64 4
  %out.next = getelementptr i32, ptr %out.at, i64 1
  %rest = sub i64 %left, 1
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @row_sums(i64 %n, ptr %a, ptr %b, ptr %out, ptr %add) {
entry:
  br label %row
row:
  %rows = phi i64 [3, %entry], [%rows.next, %reduce]
  %a.row = phi ptr [%a, %entry], [%a.next, %reduce]
  %out.at = phi ptr [%out, %entry], [%out.next, %reduce]
  br label %loop
loop:
  %left = phi i64 [%n, %row], [%rest, %loop]
  %a.at = phi ptr [%a.row, %row], [%a.next, %loop]
  %sums = phi %e32m8 [zeroinitializer, %row], [%sums.next, %loop]
  %vl = call i64 @llvm.riscv.vsetvli(i64 %left, i64 2, i64 3)
  %x = call %e32m8 @llvm.riscv.vle(%e32m8 poison, ptr %a.at, i64 %vl)
  %sums.next = call %e32m8 @llvm.riscv.vadd(%e32m8 %sums, %e32m8 %sums, %e32m8 %x, i64 %vl)
  %a.next = getelementptr i32, ptr %a.at, i64 %vl
  %rest = sub i64 %left, %vl
  %more = icmp ne i64 %rest, 0
  br i1 %more, label %loop, label %reduce
reduce:
  %zero = call %e32m1 @llvm.riscv.vmv.s.x(%e32m1 poison, i32 0, i64 1)
  %sum = call %e32m1 @llvm.riscv.vredsum(%e32m1 poison, %e32m8 %sums.next, %e32m1 %zero, i64 -1)
  %scalar = call i32 @llvm.riscv.vmv.x.s(%e32m1 %sum)
  store i32 %scalar, ptr %out.at
  %out.next = getelementptr i32, ptr %out.at, i64 1
  %rows.next = sub i64 %rows, 1
  %again = icmp ne i64 %rows.next, 0
  br i1 %again, label %row, label %done
done:
  ret void
}
