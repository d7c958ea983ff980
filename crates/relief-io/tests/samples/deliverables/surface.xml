<?xml version="1.0" encoding="UTF-8"?>
<LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2" version="1.2" date="2026-12-31" time="04:23:43">
<Units><Metric areaUnit="squareMeter" volumeUnit="cubicMeter" temperatureUnit="celsius" pressureUnit="milliBars" linearUnit="meter"/></Units>
<CoordinateSystem epsgCode="25832" ogcWktCode="PROJCS[&quot;ETRS89 / UTM zone 32N&quot;,GEOGCS[&quot;ETRS89&quot;,DATUM[&quot;European Terrestrial Reference System 1989&quot;,SPHEROID[&quot;unnamed&quot;,6378137,298.257222101],AUTHORITY[&quot;EPSG&quot;,&quot;6258&quot;]],PRIMEM[&quot;Greenwich&quot;,0],UNIT[&quot;degree&quot;,0.017453292519943295],AUTHORITY[&quot;EPSG&quot;,&quot;4258&quot;]],PROJECTION[&quot;Transverse_Mercator&quot;],PARAMETER[&quot;latitude_of_origin&quot;,0],PARAMETER[&quot;central_meridian&quot;,9],PARAMETER[&quot;scale_factor&quot;,0.9996],PARAMETER[&quot;false_easting&quot;,500000],PARAMETER[&quot;false_northing&quot;,0],UNIT[&quot;metre&quot;,1,AUTHORITY[&quot;EPSG&quot;,&quot;9001&quot;]],AUTHORITY[&quot;EPSG&quot;,&quot;25832&quot;]]"/>
<Application name="Relief" version="0.1.0"/>
<Surfaces><Surface name="surface"><Definition surfType="TIN">
<Pnts>
<P id="1">5400000.5 500000.25 1</P>
<P id="2">5400000.5 500008.25 2.5</P>
<P id="3">5400006.5 500008.25 3</P>
<P id="4">5400006.5 500000.25 4</P>
</Pnts>
<Faces>
<F>1 2 3</F>
<F>1 3 4</F>
</Faces>
</Definition></Surface></Surfaces>
</LandXML>
