ramet-profile 1
function main released.c 30
  call 1 8:28 digit_sum text=2430303322
  call 2 5:22 xmalloc text=4113212455
  call 3 4:21 xmalloc text=2874561898
function xmalloc released.c 20
  call 4 2:19 malloc text=2622631817
context 3 4 malloc allocations=1000 bytes=64000 accesses=382036 lifetime=347486
context 2 4 malloc allocations=1000 bytes=65000 accesses=1000 lifetime=347419
values 1 calls=4096 arg1+0:4=10 arg2=2228
values 1 calls=4096 arg1+0:4=10 arg2=3913
values 1 calls=4096 arg1+0:4=10 arg2=11452
values 1 calls=4096 arg1+0:4=10 arg2=13586
values 1 calls=4096 arg1+0:4=10 arg2=18744
values 1 calls=4096 arg1+0:4=10 arg2=21506
values 1 calls=4096 arg1+0:4=10 arg2=24140
values 1 calls=4096 arg1+0:4=10 arg2=31268
values 1 calls=4096 arg1+0:4=10 arg2=35891
values 1 calls=4096 arg1+0:4=10 arg2=38606
values 1 calls=4096 arg1+0:4=10 arg2=41223
values 1 calls=4096 arg1+0:4=10 arg2=44046
values 1 calls=4096 arg1+0:4=10 arg2=49386
values 1 calls=4096 arg1+0:4=10 arg2=52012
values 1 calls=4096 arg1+0:4=10 arg2=55615
values 1 calls=4096 arg1+0:4=10 arg2=60887
values 1 calls=4096 arg1+0:4=10 arg2=65400
values 1 calls=4096 arg1+0:4=10 arg2=67412
values 1 calls=4096 arg1+0:4=10 arg2=73722
values 1 calls=4096 arg1+0:4=10 arg2=75199
values 1 calls=4096 arg1+0:4=10 arg2=79489
values 1 calls=4096 arg1+0:4=10 arg2=83887
values 1 calls=4096 arg1+0:4=10 arg2=90576
values 1 calls=4096 arg1+0:4=10 arg2=95261
values 1 calls=4096 arg1+0:4=10 arg2=99327
values 1 calls=4096 arg1+0:4=10 arg2=100935
values 1 calls=4096 arg1+0:4=10 arg2=105884
values 1 calls=4096 arg1+0:4=10 arg2=108759
values 1 calls=4096 arg1+0:4=10 arg2=112802
values 1 calls=4096 arg1+0:4=10 arg2=120143
values 1 calls=4096 arg1+0:4=10 arg2=125105
values 1 calls=4096 arg1+0:4=10 arg2=127959
values 1 calls=4096 arg1+0:4=10 arg2=129922
values 1 calls=4096 arg1+0:4=10 arg2=134249
values 1 calls=4096 arg1+0:4=10 arg2=137395
values 1 calls=4096 arg1+0:4=10 arg2=142313
values 1 calls=4096 arg1+0:4=10 arg2=146042
values 1 calls=4096 arg1+0:4=10 arg2=149597
values 1 calls=4096 arg1+0:4=10 arg2=154433
values 1 calls=4096 arg1+0:4=10 arg2=156931
values 1 calls=4096 arg1+0:4=10 arg2=160079
values 1 calls=4096 arg1+0:4=10 arg2=164624
values 1 calls=4096 arg1+0:4=10 arg2=167418
values 1 calls=4096 arg1+0:4=10 arg2=169507
values 1 calls=4096 arg1+0:4=10 arg2=172118
values 1 calls=4096 arg1+0:4=10 arg2=176549
values 1 calls=4096 arg1+0:4=10 arg2=179470
values 1 calls=4096 arg1+0:4=10 arg2=184085
values 1 calls=4096 arg1+0:4=10 arg2=186985
values 1 calls=4096 arg1+0:4=10 arg2=191731
values 1 calls=4096 arg1+0:4=10 arg2=197480
function digit_sum released.c 12
  heat calls=200000 loop1=1288889
end
