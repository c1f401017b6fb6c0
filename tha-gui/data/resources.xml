<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/tha/Viewer">
    <file>window.ui</file>
    <file>style.css</file>
  </gresource>
  <gresource prefix="/org/tha/Viewer/icons/scalable/apps">
    <file>org.tha.Viewer.svg</file>
  </gresource>
  <gresource prefix="/org/tha/Viewer/icons/scalable/actions">
    <file alias="tha-blame-symbolic.svg">icons/tha-blame-symbolic.svg</file>
    <file alias="tha-columns-symbolic.svg">icons/tha-columns-symbolic.svg</file>
    <file alias="tha-compare-symbolic.svg">icons/tha-compare-symbolic.svg</file>
    <file alias="tha-flame-symbolic.svg">icons/tha-flame-symbolic.svg</file>
    <file alias="tha-function-symbolic.svg">icons/tha-function-symbolic.svg</file>
    <file alias="tha-graph-symbolic.svg">icons/tha-graph-symbolic.svg</file>
    <file alias="tha-hierarchy-symbolic.svg">icons/tha-hierarchy-symbolic.svg</file>
    <file alias="tha-io-symbolic.svg">icons/tha-io-symbolic.svg</file>
    <file alias="tha-lock-symbolic.svg">icons/tha-lock-symbolic.svg</file>
    <file alias="tha-path-symbolic.svg">icons/tha-path-symbolic.svg</file>
    <file alias="tha-stacks-symbolic.svg">icons/tha-stacks-symbolic.svg</file>
    <file alias="tha-summary-symbolic.svg">icons/tha-summary-symbolic.svg</file>
    <file alias="tha-table-symbolic.svg">icons/tha-table-symbolic.svg</file>
    <file alias="tha-threads-symbolic.svg">icons/tha-threads-symbolic.svg</file>
    <file alias="tha-timeline-symbolic.svg">icons/tha-timeline-symbolic.svg</file>
    <file alias="tha-tree-symbolic.svg">icons/tha-tree-symbolic.svg</file>
  </gresource>
</gresources>
