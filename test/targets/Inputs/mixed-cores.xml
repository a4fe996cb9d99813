<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" cpuset="0x7" complete_cpuset="0x7" allowed_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" allowed_nodeset="0x1">
    <object type="NUMANode" os_index="0" cpuset="0x7" complete_cpuset="0x7" nodeset="0x1" complete_nodeset="0x1"/>
    <object type="L2Cache" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" cache_size="2097152" depth="2" cache_linesize="64" cache_associativity="16" cache_type="0">
      <object type="L1Cache" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" cache_size="32768" depth="1" cache_linesize="64" cache_associativity="8" cache_type="1">
        <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
      <object type="L1Cache" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1" cache_size="32768" depth="1" cache_linesize="64" cache_associativity="8" cache_type="1">
        <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
    </object>
    <object type="L2Cache" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1" cache_size="1310720" depth="2" cache_linesize="0" cache_associativity="10" cache_type="0">
      <object type="L1Cache" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1" cache_size="49152" depth="1" cache_linesize="64" cache_associativity="12" cache_type="1">
        <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
    </object>
  </object>
</topology>
