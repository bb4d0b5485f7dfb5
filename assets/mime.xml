<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-memloupe">
    <comment>memloupe capture</comment>
    <glob pattern="*.loupe"/>
  </mime-type>
  <mime-type type="text/x-cuda">
    <comment>CUDA source code</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.cu"/>
  </mime-type>
</mime-info>
